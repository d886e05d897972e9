import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import {
  circleFaults,
  decisionFaults,
  folderFaults,
  importFaults,
  purityFaults,
  rootFaults,
} from "./layers.ts";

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

  test("the runtime's folders import only from earlier ones", () => {
    expect(folderFaults(tree)).toEqual([]);
  });

  test("the runtime's decisions are synchronous, and name no store", () => {
    expect(Object.keys(tree)).toContainEqual(expect.stringContaining("packages/runtime/src/decide/"));
    expect(decisionFaults(tree)).toEqual([]);
  });

  test("no imports form a circle", () => {
    expect(circleFaults(tree)).toEqual([]);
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
    "@watch/runtime": ["./packages/runtime/src/index.ts"],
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
    "packages/runtime/package.json": "{}",
    "packages/runtime/src/index.ts": 'export * from "./engine/pass.ts"; export * from "./decide/poll.ts";',
    "packages/runtime/src/ports/store.ts": 'import type { Runbook } from "../model/runbook.ts";',
    "packages/runtime/src/model/runbook.ts": "",
    "packages/runtime/src/decide/poll.ts": 'import "../model/runbook.ts"; // No Store.\nlog("async, await");',
    "packages/runtime/src/engine/pass.ts": 'import "../decide/poll.ts"; import "./writer.ts"; await run();',
    "packages/runtime/src/engine/writer.ts": "",
  };
  const faults = (changes) =>
    [importFaults, folderFaults, decisionFaults, circleFaults, rootFaults, purityFaults].flatMap((check) =>
      check({ ...clean, ...changes }),
    );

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

  test.each([
    [
      "model/late.ts",
      'import "../engine/writer.ts";',
      "engine/writer.ts is not in this folder or an earlier",
    ],
    ["decide/late.ts", 'import type { X } from "../ports/store.ts";', "ports/store.ts is not in this"],
    ["stores/deep/late.ts", 'type X = import("../../engine/pass.ts").X;', "engine/pass.ts is not in this"],
    ["node/late.ts", 'export * from "../index.ts";', "index.ts is not in this folder or an earlier"],
    ["api/late.ts", 'import "../engine/pass";', "names no source file"],
    ["helpers/text.ts", "", "is neither an entry point nor in one of model, decide"],
    ["loose.ts", "", "is neither an entry point nor in one of model, decide"],
    ["decide/late.ts", 'import type { Store as S } from "../model/runbook.ts";', "may not use Store"],
    ["decide/late.ts", 'type S = import("../model/runbook.ts").Store;', "may not use Store"],
    ["decide/late.ts", "const next = async () => 1;", "may not use async"],
    ["decide/late.ts", "export const next = await load();", "may not use await"],
    ["decide/late.ts", "for await (const line of lines);", "may not use await"],
    ["decide/late.ts", "type Next = () => Promise<void>;", "may not use Promise"],
    ["decide/late.ts", "type Next = ResultAsync<void, Error>;", "may not use ResultAsync"],
  ])("fails on the runtime's %s with %j", (file, source, fault) => {
    expect(faults({ [`packages/runtime/src/${file}`]: source })).toEqual([expect.stringContaining(fault)]);
  });

  test.each([
    'import "./a.ts";',
    'import type { A } from "./a.ts";',
    'export type { A } from "./a.ts";',
    'type A = import("./a.ts").A;',
    'const load = () => import("./a.ts");',
  ])("fails on a circle that is closed by %s", (source) => {
    const [a, b, c] = ["a", "b", "c"].map((name) => `packages/cli/src/${name}.ts`);
    expect(faults({ [a]: 'import "./b.ts";', [b]: 'import "./c.ts";', [c]: source })).toEqual([
      `${a} → ${b} → ${c} → ${a}`,
    ]);
  });

  test.each(["{}", '{ "dependencies": { "zod": "^3" } }'])("fails on a root manifest of %s", (manifest) => {
    expect(faults({ "package.json": manifest })).toEqual([
      "packages/probe/package.json: the root must list zod at ^4",
    ]);
  });
});
