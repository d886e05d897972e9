const CREDENTIALS = "Check the user and the password in its URL, and that the server lets them in from here.";

/** By SQLSTATE. */
const REMEDIES: Record<string, string> = {
  "25006": "It is read-only. Give the URL of the primary.",
  "28000": CREDENTIALS,
  "28P01": CREDENTIALS,
  "42501": "Grant the role that right. Setting up or upgrading needs CREATE on the database.",
  "53300": "Raise its max_connections, or run fewer workers.",
};

/** What to do about an error of the driver's. */
export function remedyFor(code: string): string {
  if (/CERT|^UNABLE_TO_VERIFY/.test(code))
    return "Use the host name on its certificate, and add sslrootcert=FILE to its URL for a private authority.";
  return REMEDIES[code] ?? "Check that it is running, and its URL.";
}
