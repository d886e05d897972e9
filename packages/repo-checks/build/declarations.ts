import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, posix } from "node:path";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import { globSync } from "tinyglobby";
import { libraries } from "./libraries.ts";
import { runProgram } from "./run-program.ts";

/** One run of the compiler serves every package. It checks nothing, which is `npm run lint`'s job. */
export async function writeDeclarations(): Promise<void> {
  const emitted = mkdtempSync(join(tmpdir(), "watch-types-"));
  try {
    await runProgram("typescript/bin/tsc", ...["--project", "tsconfig.types.json", "--outDir", emitted]);
    for (const library of libraries) await bundle(emitted, library);
  } finally {
    rmSync(emitted, { recursive: true });
  }
}

/** A package ships only the declarations that its entry points reach, once for each kind of module. */
async function bundle(emitted: string, { folder, sources }: (typeof libraries)[number]): Promise<void> {
  const input = Object.fromEntries(
    sources.map((source) => [
      posix.relative(`${folder}/src`, source).replace(/\.ts$/, ""),
      join(emitted, source.replace(/\.ts$/, ".d.ts")),
    ]),
  );
  const build = await rollup({
    input,
    external: (id) => !id.startsWith(".") && !isAbsolute(id),
    // pnpm may put the temp folder inside node_modules, where the plugin would take every file for a library's.
    plugins: [dts({ respectExternal: true })],
  });
  const dir = `${folder}/dist`;
  for (const stale of globSync(`${dir}/**/*.d.{ts,cts}`)) rmSync(stale);
  for (const extension of ["d.ts", "d.cts"])
    await build.write({
      dir,
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `shared-[hash].${extension}`,
    });
}
