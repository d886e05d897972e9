import { readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { quote } from "@watch/core/internal";
import * as z from "zod/mini";

export const pathSchema = z.string().check(
  z.minLength(1, "is empty. Give a path"),
  z.refine((path) => !path.includes("\0"), "holds a NUL character. Remove it"),
);

/** The links that a path already had when it was first found. Those were its owner's choice. */
export const scopeSchema = z.object({
  /** Whether its folder was reached through one, as in `current/app.log`. */
  linkedFolder: z.boolean(),
  /** Where the path itself led, if that was out of its folder. */
  outside: z.array(z.string()),
});
export type Scope = z.infer<typeof scopeSchema>;

/** Follows a path's links. With the `scope` of an earlier look, it throws if they now lead elsewhere. */
export async function locate(
  dir: string,
  path: string,
  scope?: Scope,
): Promise<{ real: string; scope: Scope }> {
  const given = resolve(await realpath(dir), path);
  const [real, folder] = await Promise.all([realpath(given), realpath(dirname(given))]);
  if (!scope) {
    const outside = isInside(folder, real) ? [] : await reachOf(join(folder, basename(given)), real);
    return { real, scope: { linkedFolder: folder !== dirname(given), outside } };
  }
  const allowed = [scope.linkedFolder ? folder : dirname(given), ...scope.outside];
  if (allowed.some((root) => isInside(root, real))) return { real, scope };
  throw new Error(
    `Refused a link out of the folder: ${quote(path)} now leads to ${quote(real)}. To watch that, give its path.`,
  );
}

async function reachOf(link: string, real: string): Promise<string[]> {
  if ((await stat(real)).isDirectory()) return [real];
  // The target may be a link in its turn, which is swapped within its own folder.
  const target = resolve(dirname(link), await readlink(link));
  return [dirname(real), await realpath(dirname(target))];
}

function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
