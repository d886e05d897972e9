import { wildcardMatches } from "../pass/binding.ts";

/** Whether a shell's glob matches one name. As in bash, only a dot matches a leading dot. */
function globMatches(glob: string, name: string): boolean {
  if (name.startsWith(".") && !glob.startsWith(".")) return false;
  // `reached[n]` says that the glob so far matches the first n characters. Nothing backtracks.
  let reached = Array.from({ length: name.length + 1 }, (_, at) => at === 0);
  for (const [token] of glob.matchAll(/\*+|\[[!^]?[^\]]{1,64}\]|./gs)) {
    const before = reached;
    const first = before.indexOf(true);
    if (first < 0) return false;
    reached = before.map((_, at) =>
      token.startsWith("*")
        ? at >= first
        : before[at - 1] === true && tokenMatches(token, name.charAt(at - 1)),
    );
  }
  return reached[name.length] === true;
}

function tokenMatches(token: string, character: string): boolean {
  if (token.length === 1) return token === "?" || token === character;
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gs)];
  return negated !== ranges.some(([, from = "", to = from]) => from <= character && character <= to);
}

/** How a resolved path, or glob, stands to the resolved path that a pattern names. */
export function reachOf(path: string, named: string, isGlob: boolean): "same" | "inside" | "above" | "apart" {
  const [parts, wanted] = [partsOf(path), partsOf(named)];
  for (const [at, name] of wanted.entries()) {
    const part = parts[at];
    if (part === undefined || (isGlob && part === "**" && at < parts.length - 1)) return "above";
    const fits = wildcardMatches(name, part) || (isGlob && globsMeet(part, name));
    if (!fits) return "apart";
  }
  return parts.length === wanted.length ? "same" : "inside";
}

const partsOf = (path: string) => path.split("/").filter((part) => part !== "");

/** Two globs can name the same file if neither their fixed starts nor their fixed ends differ. */
function globsMeet(glob: string, name: string): boolean {
  if (!name.includes("*")) return globMatches(glob, name);
  const [ours, theirs] = [glob.split(/[*?[\]]/), name.split("*")];
  const [start = "", end = "", otherStart = "", otherEnd = ""] = [
    ours[0],
    ours.at(-1),
    theirs[0],
    theirs.at(-1),
  ];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
