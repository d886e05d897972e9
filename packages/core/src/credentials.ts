export const SECRET_HEADER = String.raw`[\w-]{0,40}(?:authorization|auth|cookie|key|token|secret|password)`;
const SCHEME = "(?:bearer|basic|token|bot|apikey) ";
/** What begins with `$` or a backquote is filled in by the shell, and `***` is hidden already. */
const LITERAL = "(?![$`*])";
const QUERY_VALUE = String.raw`[^\s&#'"]`;

/** The ways a credential is written in a URL or a command. Each has two groups: what leads up to it, and itself. */
const FORMS = [
  String.raw`(://[^\s/?#'":]{0,256}:)${LITERAL}([^\s/?#'"]{1,1024})(?=@)`,
  String.raw`(https?://)${LITERAL}([^\s/?#'":]{1,1024})(?=@)`,
  String.raw`([?&][\w.-]{0,40}(?:token|secret|signature|password|passwd|pwd|credentials?|jwt|api[_-]?key)=)${LITERAL}(${QUERY_VALUE}+)`,
  // These names are also used for plain words, as in `sort_key=name`.
  String.raw`([?&](?:code|[\w.-]{0,40}(?:key|sig|pass|auth|authorization|session(?:_?id)?))=)${LITERAL}(${QUERY_VALUE}{8,})`,
  String.raw`((?:-H|--header)[ =]{0,4}['"]?${SECRET_HEADER}: {0,4}(?:${SCHEME})?)(?!${SCHEME})([^\s'"$\x60*][^\s'"$\x60]*)(?![^'"\s]*[$\x60])`,
  String.raw`(authorization[:=] {0,4}${SCHEME})${LITERAL}([^\s'"]+)`,
  String.raw`(\bcurl\b[^|;\n]{0,1024}? (?:-u ?|--user[ =])['"]?[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+)`,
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
  const anonymous = text.replace(/(:\/\/)[^\s/?#'"]{1,1024}@/g, "$1***@");
  return patterns().reduce((safe, pattern) => safe.replace(pattern, "$1***"), anonymous);
}
