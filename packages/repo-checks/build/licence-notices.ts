import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "tsup";
import * as z from "zod/mini";

const HEADING = "This folder bundles code from the packages below, each under its own licence.";
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  license: z.catch(z.string(), "no licence declared"),
});

/** Writes the licence of each package that has code in a bundle, beside that bundle. */
export function licenceNotices(outDir: string): NonNullable<Options["esbuildPlugins"]>[number] {
  return {
    name: "licence-notices",
    setup: (build) =>
      build.onEnd(({ metafile }) => {
        if (metafile === undefined) return;
        const folders = Object.values(metafile.outputs)
          .flatMap(({ inputs }) => Object.keys(inputs))
          .flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []);
        const notices = [...new Set(folders)].map(noticeOf).sort();
        mkdirSync(outDir, { recursive: true });
        writeFileSync(
          join(outDir, "THIRD-PARTY-NOTICES.txt"),
          `${[HEADING, ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`,
        );
      }),
  };
}

function noticeOf(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = manifestSchema.parse(JSON.parse(read("package.json")));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => read(entry.name));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
