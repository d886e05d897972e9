export const SECRET_HEADER = String.raw`[\w-]{0,40}(?:authorization|auth|cookie|key|token|secret|password)`;
const SCHEME = "(?:bearer|basic|token|bot|apikey) {1,4}(?! )";
/** Matches only at the start of a word, so that a long word is not searched again from each letter. */
const HEADER_FLAG = String.raw`(?<![^\s'"])(?:-[sfLkiv]{0,6}H|--header)[ =]{0,4}`;
const USER_FLAG = String.raw`\bcurl\b(?:[^|;\n]|(?<=\\)\n){0,1024}?\s(?:-[sfLkiv]{0,6}u ?|--user[ =])`;
/**
 * A value that begins with `$` or a backquote is filled in by the shell, and `***` is hidden already, so neither
 * is a secret.
 */
const LITERAL = "(?![$`*])";
const QUERY_VALUE = String.raw`[^\s&#'"]`;

/** The ways a credential is written in a URL or a command. Each has two groups: what leads up to it, and itself. */
const FORMS = [
  // A URL's password that holds punctuation which should have been escaped. A port, or a placeholder for one,
  // does not match.
  String.raw`(://[^\s/?#'":@[]{0,256}:)${LITERAL}(?![{<%]|\d*[/?#'])([^\s/?#'"@]{1,256}[/?#'][^\s"@]{0,256})(?=@)`,
  String.raw`(://[^\s/?#'":]{0,256}:)${LITERAL}([^\s/?#'"]{1,1024})(?=@)`,
  String.raw`(https?://)${LITERAL}([^\s/?#'":]{1,1024})(?=@)`,
  String.raw`([?&#][\w.-]{0,40}(?:token|secret|signature|password|passwd|pwd|credentials?|jwt|api[_-]?key)=)${LITERAL}(${QUERY_VALUE}+)`,
  // These names are also used for plain words, as in `sort_key=name`.
  String.raw`([?&](?:code|[\w.-]{0,40}(?:key|sig|pass|auth|authorization|session(?:_?id)?))=)${LITERAL}(${QUERY_VALUE}{8,})`,
  String.raw`(${HEADER_FLAG}['"]cookie: {0,4})([^\s'"$\x60*;]+; [^'"$\x60]+)(?=['"])`,
  // An unknown authorization scheme may itself be the secret, so it is hidden with what follows it.
  String.raw`(${HEADER_FLAG}['"]authorization: {0,4})(?!${SCHEME})([\w-]{1,40} [^'"$\x60]+)(?=['"])`,
  String.raw`(${HEADER_FLAG}['"]?${SECRET_HEADER}: {0,4}(?:${SCHEME})?)(?!${SCHEME})([^\s'"$\x60*][^\s'"$\x60]*)(?![^'"\s])`,
  String.raw`(authorization['"]?[:=] {0,4}['"]?${SCHEME})${LITERAL}([^\s'"]+)`,
  String.raw`(${USER_FLAG}'[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+ [^'\n]{1,256})(?=')`,
  String.raw`(${USER_FLAG}['"]?[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+)`,
  String.raw`(\b)((?:gh[pousr]_|github_pat_|glpat-|xox[abp]-)[\w-]{20,})`,
];

let compiled: RegExp[] | undefined;

function patterns(): RegExp[] {
  compiled ??= FORMS.map((form) => new RegExp(form, "gi"));
  return compiled;
}

/** The credentials that are written out in a URL or a command. It knows the usual forms, not every one. */
export function findSecrets(text: string): string[] {
  return patterns().flatMap((pattern) => [...text.matchAll(pattern)].map(([, , secret = ""]) => secret));
}

/** Hides every URL's user name and password, and the other credentials that `findSecrets` knows. */
export function hideCredentials(text: string): string {
  const hidden = patterns().reduce((safe, pattern) => safe.replace(pattern, "$1***"), text);
  return hidden.replace(/(:\/\/)[^\s/?#'"]{1,1024}@/g, "$1***@");
}
