import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { TestProject } from "vitest/node";
import { run } from "./programs.ts";
import { manifest, PACKAGES, PNPM, ROOT } from "./repository.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** `built` is the copy that was packed. `tarballs` are by folder under `packages`, with the whole SDK as `root`. */
    packed: { scratch: string; built: string; gitUrl: string; tarballs: Record<string, string> };
  }
}

/** Builds and packs once, in a copy, so that the checkout's own build stays as other tests need it. */
export default async function pack({ provide }: TestProject) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "watch-packaging-")));
  const remove = () => rmSync(scratch, { recursive: true, force: true });
  try {
    const copy = join(scratch, "repository");
    await commitWorkingTree(copy);
    await run(copy, ...PNPM, "install", "--frozen-lockfile", "--ignore-scripts");
    await run(copy, "npm", "pack", "--pack-destination", scratch);
    await run(scratch, "npm", "pack", ...PACKAGES.map((name) => join(copy, "packages", name)));
    provide("packed", {
      scratch,
      built: copy,
      gitUrl: `git+${pathToFileURL(copy)}`,
      tarballs: tarballsIn(scratch),
    });
    return remove;
  } catch (error) {
    remove();
    throw error;
  }
}

/** On a clean checkout this is HEAD. Otherwise it has the edits that are about to be committed. */
async function commitWorkingTree(copy: string) {
  const listed = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0").filter((file) => file && existsSync(join(ROOT, file))))
    cpSync(join(ROOT, file), join(copy, file));
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"];
  await run(copy, ...git, "init");
  await run(copy, ...git, "add", "--all");
  await run(copy, ...git, "commit", "--no-gpg-sign", "--no-verify", "--message", "The working tree");
}

function tarballsIn(folder: string) {
  const tarball = (name: string) => join(folder, `${name}-${manifest.version}.tgz`);
  return {
    root: tarball(manifest.name),
    ...Object.fromEntries(PACKAGES.map((name) => [name, tarball(`watch-${name}`)])),
  };
}
