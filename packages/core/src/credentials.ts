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

/** The ways a credential is written in a URL or a command. Each has two groups: what leads up to it, and itself. */
const FORMS = [
  // A URL's password that holds punctuation which should have been escaped. A port, or a placeholder for one,
  // does not match.
  String.raw`(://[^\s/?#'":@[]{0,256}:)${LITERAL}(?![{<%]|\d*[/?#'])([^\s/?#'"@]{1,256}[/?#'][^\s"@]{0,256})(?=@)`,
  String.raw`(://[^\s/?#'":]{0,256}:)${LITERAL}([^\s/?#'"]{1,1024})(?=@)`,
  String.raw`(https?://)${LITERAL}([^\s/?#'":]{1,1024})(?=@)`,
  String.raw`(${HEADER_FLAG}['"]cookie: {0,4})([^\s'"$\x60*;]+; [^'"$\x60]+)(?=['"])`,
  // An unknown authorization scheme may itself be the secret, so it is hidden with what follows it.
  String.raw`(${HEADER_FLAG}['"]authorization: {0,4})(?!${SCHEME})([\w-]{1,40} [^'"$\x60]+)(?=['"])`,
  String.raw`(${HEADER_FLAG}['"]?${SECRET_HEADER}: {0,4}(?:${SCHEME})?)(?!${SCHEME})([^\s'"$\x60*][^\s'"$\x60]*)(?![^'"\s])`,
  String.raw`(authorization['"]?[:=] {0,4}['"]?${SCHEME})${LITERAL}([^\s'"]+)`,
  String.raw`(${USER_FLAG}'[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+ [^'\n]{1,256})(?=')`,
  String.raw`(${USER_FLAG}['"]?[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+)`,
  String.raw`(\bbearer {1,4})(?=[a-z]{0,64}[\d._~+/-]\w)([\w.~+/-]{8,}=*)`,
  String.raw`(\b)((?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|xapp-|sk-(?:ant|proj)-|[rs]k_live_|whsec_)[\w-]{20,})`,
  String.raw`(\b)(eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,})`,
  String.raw`(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/\d{1,30}/|api\.telegram\.org/bot)([\w:/-]{20,})`,
  String.raw`(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s)([\w+/=\s]{20,})(?=\s-----END)`,
];

/** A value with a name, as in a URL's query, an assignment, a flag or JSON. The name's last letters find it quickly. */
const NAMED = String.raw`(?:password|passwd|passphrase|pwd|pass|token|secret|key|sig|signature|credentials?|jwt|auth|authorization|session(?:_?id)?|code)(?<=([?&#]?)(?<![\w.-])([\w.-]{1,60}))(\\?["']?(?:=|: ?| )\\?["']?)(?![$\x60*<{%-])((?<=')[^'\n]{1,256}(?=')|(?<=")[^"\\\n$]{1,256}(?=\\?")|[^\s&#'"\\]+)`;

const PASSWORD = /(?:password|passwd|passphrase|(?<=.)_pwd)$/;
const TOKEN =
  /(?:token|secret|signature|credentials?|jwt|(?:api|access|secret|private|auth|subscription)_?key)$/;
/** These are also plain words, as in `sort_key=name`. */
const VAGUE = /(?:^|_)(?:key|sig|pass|pwd|auth|authorization|session_?(?:id)?|code)$/;

const snakeCase = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();

const looksRandom = (value: string) => /^(?=.*\d)(?=.*[a-z])[\w+/=.%~-]{16,}$/i.test(value.slice(0, 256));

/** Whether a URL's parameter is a secret. Its whole name decides, so `keyword` and `projectKey` are not. */
export function isSecretParameter(given: string, value: string): boolean {
  const name = snakeCase(given);
  if (PASSWORD.test(name) || TOKEN.test(name) || VAGUE.exec(name)?.[0] === name) return true;
  return /(?:key|sig|pass|auth|session_?(?:id)?)$/.test(name) && looksRandom(value);
}

/** Prose names these words too, as in "password: incorrect", so what joins a name to its value counts. */
function isSecret(inUrl: boolean, given: string, joint: string, value: string): boolean {
  const name = snakeCase(given);
  const [password, token] = [PASSWORD.test(name), TOKEN.test(name)];
  if (inUrl && joint === "=")
    return isSecretParameter(given, value) && (password || token || value.length >= 8);
  const isFlag = given.startsWith("--") && !given.startsWith("--no-");
  if (/^[/~]|^(?:true|false|null|none)\b/.test(value) || (joint.trim() === "" && !isFlag)) return false;
  if (password && (isFlag || joint.includes("=") || /["']$/.test(joint))) return true;
  const assigned = joint.includes("=") && (isFlag || given === given.toUpperCase());
  return (password || token) && (looksRandom(value) || (assigned && value.length >= 4));
}

let compiled: { forms: RegExp[]; named: RegExp } | undefined;

function replaceCredentials(text: string, replace: (secret: string) => string): string {
  compiled ??= { forms: FORMS.map((form) => new RegExp(form, "gi")), named: new RegExp(NAMED, "gi") };
  const named = (rest: string, depth: number): string =>
    rest.replace(compiled?.named ?? "", (whole, mark: string, name: string, joint: string, value: string) => {
      const lead = whole.slice(0, -value.length);
      if (isSecret(mark !== "", name, joint, value)) return lead + replace(value);
      // A value that is no secret may hold one, as in `code: https://host/?token=…`.
      return depth < 3 ? lead + named(value, depth + 1) : whole;
    });
  const rest = compiled.forms.reduce(
    (safe, form) => safe.replace(form, (_, lead: string, secret: string) => lead + replace(secret)),
    text,
  );
  return named(rest, 0);
}

/** The credentials that are written out in a URL or a command. It knows the usual forms, not every one. */
export function findSecrets(text: string): string[] {
  const found: string[] = [];
  replaceCredentials(text, (secret) => {
    found.push(secret);
    return "***";
  });
  return found;
}

/** Hides every URL's user name and password, and the other credentials that `findSecrets` knows. */
export function hideCredentials(text: string): string {
  return replaceCredentials(text, () => "***").replace(/(:\/\/)[^\s/?#'"]{1,1024}@/g, "$1***@");
}

/** Whether a field of a structure, such as `{ password: "…" }`, holds a secret. */
export const isSecretField = (name: string, value: string) => isSecret(false, name, '": "', value);

/** Hiding a short or a common value wherever it occurs would hide news, so it does not count. */
export function isSecretVariable(given: string, value: string): boolean {
  if (value.length < 6 || /^[/~]|^(?:\d{1,7}|disabled|enabled|required|optional)$/i.test(value)) return false;
  const name = snakeCase(given);
  if (PASSWORD.test(name) || TOKEN.test(name) || /_pass$|webhook_url$/.test(name)) return true;
  return /_(?:key|auth|pat|dsn)$|(?:^|_)(?:token|secret|password)_/.test(name) && looksRandom(value);
}
