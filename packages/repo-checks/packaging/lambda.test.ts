import { join } from "node:path";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";
import { consumer } from "./consumer.ts";
import { openSite } from "./site.ts";

/** The copy that was packed, where a package finds its siblings' builds. */
const packages = join(inject("packed").built, "packages");

test.each([false, true])(
  "one ESM bundle, with no banner and nothing beside it, polls over HTTP and pings (minified: %s)",
  async (minify) => {
    const app = consumer();
    app.copy("lambda.mjs");
    app.copy("database.mjs");
    const { warnings } = await build({
      entryPoints: [join(app.dir, "lambda.mjs")],
      nodePaths: [join(packages, "../node_modules")],
      outfile: join(app.dir, "index.mjs"),
      bundle: true,
      format: "esm",
      platform: "node",
      minify,
      logLevel: "silent",
    });
    expect(warnings).toEqual([]);

    const site = await openSite();
    app.write(
      "invoke.mjs",
      'import { handler } from "./index.mjs"; console.log(JSON.stringify(await handler()));',
    );
    app.write(".env", `STATUS_URL=${site.url}/status\nHOOK_URL=${site.url}/hook\n`);
    const invoke = async () => JSON.parse(await app.run("node", "--env-file=.env", "invoke.mjs"));

    expect(await invoke()).toMatchObject({ nextAt: expect.any(String) });
    expect(site).toMatchObject({ polls: 1, hooks: [] });

    site.state = "ERROR à Zürich";
    expect(await invoke()).toMatchObject({ wakes: [{ changes: [{ from: "BUILDING", to: site.state }] }] });
    expect(await invoke()).toMatchObject({ wakes: [] });
    expect(site).toMatchObject({ polls: 3, hooks: [{ key: "failed" }] });
  },
);

test("outside a bundle, an HTTP poll leaves no global require behind", async () => {
  const site = await openSite();
  const app = consumer();
  app.write(
    "poll.mjs",
    `import { poll } from "${packages}/probe/dist/index.js";
    import { http } from "${packages}/probe/dist/node.js";
    await poll(http("${site.url}/status"));
    console.log(typeof require);`,
  );
  expect(await app.run("node", "poll.mjs")).toBe("undefined\n");
  expect(site.polls).toBe(1);
});
