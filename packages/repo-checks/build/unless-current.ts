import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";

export interface Step {
  name: string;
  /** Globs, as are `outputs`. */
  inputs: string[];
  outputs: string[];
  build(): Promise<void>;
  /** Where the globs start. The default is the working folder. */
  root?: string;
}

/** Builds, unless the inputs and the outputs are just as this Node's last build left them. */
export async function unlessCurrent({ name, inputs, outputs, build, root = "." }: Step): Promise<void> {
  const file = join(root, "node_modules/.cache/build", name);
  // The inputs are read first, so that an edit made during the build causes another.
  const source = digest(root, inputs);
  const stamp = () => [process.version, process.platform, process.arch, source, digest(root, outputs)].join();
  if (existsSync(file) && readFileSync(file, "utf8") === stamp()) return;
  await build();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, stamp());
}

function digest(cwd: string, globs: string[]): string {
  const hash = createHash("sha256");
  for (const file of globSync(globs, { cwd }).sort())
    hash.update(`\0${file}\0`).update(readFileSync(join(cwd, file)));
  return hash.digest("hex");
}
