import { readFileSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { describe, expect, inject, test } from "vitest";
import { attempt, run } from "./programs.ts";
import { manifest, PACKAGES, ROOT } from "./repository.ts";

const { built, tarballs } = inject("packed");
const NOTICES = "THIRD-PARTY-NOTICES.txt";
const LICENCE = readFileSync(join(ROOT, "LICENSE"), "utf8");

const read = (name: string, file: string) => run(ROOT, "tar", "-xOf", tarballs[name], `package/${file}`);
const list = async (name: string) =>
  (await run(ROOT, "tar", "-tf", tarballs[name]))
    .trim()
    .replaceAll(/^package\//gm, "")
    .split("\n");

async function lint(name: string) {
  const tarball = new Uint8Array(readFileSync(tarballs[name])).buffer;
  return (await publint({ pack: { tarball }, strict: true, level: "warning" })).messages;
}

describe.each(PACKAGES)("@watch/%s", (name) => {
  test("is clean under publint", async () => {
    expect(await lint(name)).toEqual([]);
  });

  test("is clean under attw", async () => {
    const { code, stdout, stderr } = await attempt(
      ROOT,
      "node_modules/.bin/attw",
      "--no-definitely-typed",
      tarballs[name],
    );
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain(name === "cli" ? "does not contain types" : "No problems found");
  });

  test("holds its build, a README and the licence, and nothing else", async () => {
    const rest = (await list(name)).filter((file) => !/^(dist|bin)\//.test(file));
    expect(rest.sort()).toEqual(["LICENSE", "README.md", "package.json"]);
    expect(await read(name, "LICENSE")).toBe(LICENCE);
  });

  test("names its siblings only as peers, at its own version", async () => {
    const text = await read(name, "package.json");
    expect(text).not.toMatch(/"(workspace|file|link):/);
    const { version, dependencies, optionalDependencies, peerDependencies = {} } = JSON.parse(text);
    expect(version).toBe(manifest.version);
    expect(Object.keys({ ...dependencies, ...optionalDependencies }).join()).not.toContain("@watch/");
    expect(
      Object.entries(peerDependencies).filter(
        ([peer, range]) => peer.startsWith("@watch/") && range !== version,
      ),
    ).toEqual([]);
  });
});

test.each(PACKAGES.filter((name) => name !== "cli"))(
  "@watch/%s has no other package's code in it",
  async (name) => {
    const code = await run(ROOT, "tar", "-xOf", tarballs[name], "package/dist");
    // esbuild heads each module with its path.
    expect(code).toContain(`// packages/${name}/src/`);
    expect(code.match(/^\/\/ node_modules\/(?!.*\/tsup\/assets\/).*/gm)).toBeNull();
  },
);

describe("the root", () => {
  test("holds just what the packages' tarballs hold", async () => {
    const parts = await Promise.all(
      PACKAGES.map(async (name) => (await list(name)).map((file) => `packages/${name}/${file}`)),
    );
    expect((await list("root")).sort()).toEqual(
      ["LICENSE", "README.md", "package.json", ...parts.flat()].sort(),
    );
  });

  test("is clean under publint, but for carrying the packages inside it", async () => {
    // npm links each into `node_modules`, where Node does read its `exports`.
    const carried = ({ code, path, args }) =>
      (code === "LOCAL_DEPENDENCY" && path[1].startsWith("@watch/")) ||
      (code === "NESTED_PACKAGE_JSON_FIELD_IGNORED" &&
        /^\.\/packages\/\w+\/package\.json$/.test(args.filePath));
    expect((await lint("root")).filter((message) => !carried(message))).toEqual([]);
  });
});

test.each([
  ["@watch/cli", () => read("cli", `bin/reader/${NOTICES}`)],
  ["the plugin", () => readFileSync(join(built, "packages/plugin/dist", NOTICES), "utf8")],
])("the bundle in %s comes with the licences of what is in it", async (_, readNotices) => {
  const notices = await readNotices();
  for (const name of ["commander", "neverthrow", "zod"]) {
    expect(notices).toMatch(new RegExp(`^${name} [\\d.]+ \\(MIT\\)$`, "m"));
    expect(notices).toContain(readFileSync(join(ROOT, "node_modules", name, "LICENSE"), "utf8").trim());
  }
});
