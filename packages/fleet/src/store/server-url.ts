/** An unescaped `/`, `?` or `#` in a password can still parse, with the password as the address that errors name. */
export function isServerUrl(url: string, scheme: RegExp): boolean {
  if (!scheme.test(url) || !URL.canParse(url)) return false;
  const { pathname, search, hash } = new URL(url);
  return !`${pathname || search}${hash}`.includes("@");
}
