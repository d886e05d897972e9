import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { importFaults, purityFaults, rootFaults } from "./layers.ts";

describe("this repository", () => {
  const root = fileURLToPath(new URL("../../..", import.meta.url));
  const wanted = ["package.json", "tsconfig.base.json", "packages/*/package.json", "packages/*/src/**/*"];
  const tree = Object.fromEntries(
    ts.sys
      .readDirectory(root, [".ts", ".json"], [], wanted)
      .map((file) => relative(root, file).replaceAll(sep, "/"))
      .map((file) => [file, readFileSync(join(root, file), "utf8")]),
  );

  test("packages import only declared entry points of earlier layers", () => {
    expect(Object.keys(tree)).toContain("packages/probe/src/gate/observe.ts");
    expect(importFaults(tree)).toEqual([]);
  });

  test("the root lists every package's dependencies, at the same versions", () => {
    expect(rootFaults(tree)).toEqual([]);
  });

  test("pure entry points reach no built-in module", () => {
    expect(purityFaults(tree)).toEqual([]);
  });
});

describe("a tree with one fault", () => {
  const paths = {
    "@watch/core": ["./packages/core/src/index.ts"],
    "@watch/core/node": ["./packages/core/src/node.ts"],
    "@watch/ping": ["./packages/ping/src/index.ts"],
    "@watch/probe": ["./packages/probe/src/index.ts"],
    "@watch/cli": ["./packages/cli/src/index.ts"],
  };
  const clean = {
    "tsconfig.base.json": JSON.stringify({ compilerOptions: { paths } }),
    "package.json": '{ "dependencies": { "zod": "^4" } }',
    "packages/core/package.json": "{}",
    "packages/core/src/index.ts": '// import "node:fs";',
    "packages/core/src/node.ts": 'import "node:fs";',
    "packages/ping/package.json": "{}",
    "packages/ping/src/index.ts": "",
    "packages/cli/package.json": "{}",
    "packages/cli/src/index.ts": 'import "node:fs";',
    "packages/probe/package.json": '{ "dependencies": { "zod": "^4", "@watch/core": "*" } }',
    "packages/probe/src/index.ts": 'import "zod/mini"; import "@watch/core"; export * from "./deep.ts";',
    "packages/probe/src/deep.ts": "",
  };
  const faults = (changes) =>
    [importFaults, rootFaults, purityFaults].flatMap((check) => check({ ...clean, ...changes }));

  test("passes without it", () => {
    expect(faults({})).toEqual([]);
  });

  test.each([
    ['import "@watch/ping";', "@watch/ping is not in an earlier layer"],
    ['import type { X } from "@watch/cli";', "@watch/cli is not in an earlier layer"],
    ['import "@watch/core/src/index.ts";', "is not an entry point"],
    ['export * from "../../core/src/index.ts";', "is outside its package"],
    ['type X = import("undici").X;', "undici is not in its package.json"],
    ['import "fs/promises";', "@watch/probe reaches fs/promises"],
    ['const load = () => import("node:os");', "@watch/probe reaches node:os"],
    ['require("path");', "@watch/probe reaches path"],
    ['import "@watch/core/node";', "@watch/probe reaches node:fs in packages/core/src/node.ts"],
    ['import "./index";', "names no file"],
  ])("fails on %s", (source, fault) => {
    expect(faults({ "packages/probe/src/deep.ts": source })).toContainEqual(expect.stringContaining(fault));
  });

  test.each(["{}", '{ "dependencies": { "zod": "^3" } }'])("fails on a root manifest of %s", (manifest) => {
    expect(faults({ "package.json": manifest })).toEqual([
      "packages/probe/package.json: the root must list zod at ^4",
    ]);
  });
});
