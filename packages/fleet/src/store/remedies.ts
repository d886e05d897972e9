import { codeOf, messageOf } from "@watch/core/internal";

const CREDENTIALS = "Check the user and the password in its URL, and that the server lets them in from here.";

/** By SQLSTATE. */
const BY_CODE: Record<string, string> = {
  "25006": "It is read-only. Give the URL of the primary.",
  "28000": CREDENTIALS,
  "28P01": CREDENTIALS,
  "42501": "Grant the role that right. Setting up or upgrading needs CREATE on the database.",
  "53300": "Raise its max_connections, or run fewer workers.",
};

/** For the errors that have no code of their own. */
const BY_MESSAGE: [RegExp, string][] = [
  [
    /^timeout expired$/,
    "It did not answer in time. Check that it is running, or raise connect_timeout in its URL.",
  ],
  [
    /does not support SSL/,
    "Turn on TLS there, or write sslmode=disable in its URL. No sslmode falls back to plain text, not even prefer or allow.",
  ],
  [
    /^no pg_hba.*(no encryption|SSL off)$/,
    `If it requires TLS, add sslmode=verify-full to its URL. ${CREDENTIALS}`,
  ],
  [/^E[A-Z]+: .*, open /, "Check the files that sslrootcert, sslcert and sslkey name in its URL."],
];

export const isCertificateError = (thrown: unknown) => /CERT|^UNABLE_TO_VERIFY/.test(codeOf(thrown) ?? "");

/** Whether a query gave up waiting for its turn in this process's pool. The server was never asked. */
export const isPoolBusy = (thrown: unknown) =>
  messageOf(thrown) === "timeout exceeded when trying to connect";

/** What to do about an error of `pg`'s. */
export function remedyFor(thrown: unknown): string {
  if (isCertificateError(thrown))
    return "Use the host name on its certificate, and add sslrootcert=FILE to its URL for a private authority. To encrypt without checking the certificate, write sslmode=no-verify.";
  return (
    BY_MESSAGE.find(([pattern]) => pattern.test(messageOf(thrown)))?.[1] ??
    BY_CODE[codeOf(thrown) ?? ""] ??
    "Check that it is running, and its URL."
  );
}
