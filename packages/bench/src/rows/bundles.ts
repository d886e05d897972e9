import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { type Figure, figure, ratio } from "../figure.ts";
import { type Lab, PACKAGE } from "../lab.ts";
import type { Row } from "../row.ts";

const ONE_FUNCTION = {
  "@watch/core": "parseDuration",
  "@watch/probe": "observe",
  "@watch/ping": "renderMessage",
};

function bundle(contents: string): Buffer {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: PACKAGE },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    tsconfigRaw: {},
  });
  return Buffer.concat(outputFiles.map(({ contents }) => contents));
}

async function importMs(lab: Lab, specifier: string): Promise<number[]> {
  const script = `const start = performance.now();
await import(${JSON.stringify(specifier)});
console.log(performance.now() - start);`;
  const samples: number[] = [];
  while (samples.length < lab.rounds) {
    const program = lab.start(process.execPath, ["--input-type=module", "-e", script], PACKAGE);
    samples.push(Number((await program.finish())[0]));
  }
  return samples;
}

export const bundles: Row = {
  name: "bundles",
  title: "The pure packages, bundled",
  async run(lab) {
    const figures: Figure[] = [];
    for (const [name, one] of Object.entries(ONE_FUNCTION)) {
      const whole = bundle(`export * from "${name}";`);
      const part = bundle(`export { ${one} } from "${name}";`);
      const file = join(lab.folder(), "bundle.mjs");
      writeFileSync(file, whole);
      figures.push(
        ratio(`Size of ${one} alone / all of ${name}`, [part.length], [whole.length], 0.5),
        figure(`${name}: minified`, "kB", [whole.length / 1_000]),
        figure(`${name}: gzipped`, "kB", [gzipSync(whole).length / 1_000]),
        figure(`${name}: import, bundled`, "ms", await importMs(lab, file)),
        figure(`${name}: import, as installed`, "ms", await importMs(lab, name)),
      );
    }
    return { figures, noticed: 0 };
  },
};
