import { isBuiltin } from "node:module";
import { posix } from "node:path";
import ts from "typescript";

/** A repository's files, by path from its root. */
export type Tree = Record<string, string>;

/** A package imports only from an earlier row. */
const LAYERS = [
  ["core"],
  ["probe", "ping", "measure"],
  ["runtime"],
  ["agent", "testing"],
  ["fleet"],
  ["cli"],
  ["bench"],
];
/** Inside the runtime, a folder imports only from itself and those before it. */
const RUNTIME_FOLDERS = ["model", "decide", "ports", "stores", "engine", "api", "watches", "node"];
const RUNTIME = "packages/runtime/src/";
/** A decision is synchronous and never sees a store, so it has no use for these. */
const NOT_IN_DECISIONS = ["Store", "Promise", "PromiseLike", "ResultAsync", "async", "await"];
const IMPURE_PACKAGES = ["fleet", "cli"];

const layerOf = (name: string) => LAYERS.findIndex((layer) => layer.includes(name));
const ownerOf = (path: string) => path.split("/")[1];
const packageOf = (specifier: string) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
const isRelative = (specifier: string) => specifier.startsWith(".");
const resolve = (file: string, specifier: string) => posix.join(posix.dirname(file), specifier);

const sourcesIn = (tree: Tree, folder = "packages/") =>
  Object.keys(tree).filter(
    (file) => file.startsWith(folder) && /^packages\/[^/]+\/src\/.*(?<!\.test)\.ts$/.test(file),
  );

function nodesOf(tree: Tree, file: string): ts.Node[] {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node) => {
    nodes.push(node);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, tree[file], ts.ScriptTarget.Latest));
  return nodes;
}

/** Every kind of import counts: of a type, on demand, or to export it again. */
function importsOf(tree: Tree, file: string): string[] {
  return nodesOf(tree, file)
    .map(specifierOf)
    .flatMap((specifier) => (specifier && ts.isStringLiteralLike(specifier) ? specifier.text : []));
}

const filesImportedBy = (tree: Tree, file: string) =>
  new Set(
    importsOf(tree, file)
      .filter(isRelative)
      .map((specifier) => resolve(file, specifier)),
  );

function specifierOf(node: ts.Node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return node.argument.literal;
  if (!ts.isCallExpression(node)) return undefined;
  const callee = node.expression;
  const loads =
    callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === "require");
  return loads ? node.arguments[0] : undefined;
}

function entryPoints(tree: Tree): Map<string, string> {
  const { paths } = JSON.parse(tree["tsconfig.base.json"]).compilerOptions;
  return new Map(Object.entries(paths).map(([name, [file]]) => [name, posix.normalize(file)]));
}

function dependenciesOf(manifest: string): Map<string, string> {
  const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(manifest);
  return new Map(Object.entries({ ...peerDependencies, ...optionalDependencies, ...dependencies }));
}

/** Imports that go against the layers, around an entry point, or to something undeclared. */
export function importFaults(tree: Tree): string[] {
  const entries = entryPoints(tree);
  const faultIn = (file: string, specifier: string) => {
    const owner = ownerOf(file);
    if (isRelative(specifier)) {
      const target = resolve(file, specifier);
      if (!target.startsWith(`packages/${owner}/`)) return "is outside its package";
      // The other checks follow a path as it is written, so one without its extension would escape them.
      return target in tree || target.endsWith(".json") ? undefined : "names no source file";
    }
    if (isBuiltin(specifier)) return undefined;
    if (specifier.startsWith("@watch/")) {
      if (!entries.has(specifier)) return "is not an entry point";
      const layer = layerOf(ownerOf(specifier));
      if (layer === -1 || layer >= layerOf(owner)) return "is not in an earlier layer";
    }
    const declared = dependenciesOf(tree[`packages/${owner}/package.json`]);
    return declared.has(packageOf(specifier)) ? undefined : "is not in its package.json";
  };
  return sourcesIn(tree).flatMap((file) =>
    importsOf(tree, file).flatMap((specifier) => {
      const fault = faultIn(file, specifier);
      return fault ? [`${file}: ${specifier} ${fault}`] : [];
    }),
  );
}

/** Files of the runtime that are in no layer, and imports that go against its layers. */
export function folderFaults(tree: Tree): string[] {
  const entries = new Set(entryPoints(tree).values());
  const rankOf = (file: string) => RUNTIME_FOLDERS.findIndex((name) => file.startsWith(`${RUNTIME}${name}/`));
  return sourcesIn(tree, RUNTIME).flatMap((file) => {
    if (entries.has(file) && `${posix.dirname(file)}/` === RUNTIME) return [];
    const rank = rankOf(file);
    if (rank === -1) return [`${file} is neither an entry point nor in one of ${RUNTIME_FOLDERS.join(", ")}`];
    return [...filesImportedBy(tree, file)]
      .filter((target) => rankOf(target) === -1 || rankOf(target) > rank)
      .map((target) => `${file}: ${target.replace(RUNTIME, "")} is not in this folder or an earlier one`);
  });
}

/** Words in the code of the runtime's decisions that would let one wait, or reach a store. */
export function decisionFaults(tree: Tree): string[] {
  const wordOf = (node: ts.Node) => {
    if (ts.isIdentifier(node)) return node.text;
    return ts.isAwaitExpression(node) ? "await" : ts.tokenToString(node.kind);
  };
  return sourcesIn(tree, `${RUNTIME}decide/`).flatMap((file) => {
    const words = new Set(nodesOf(tree, file).map(wordOf));
    return NOT_IN_DECISIONS.filter((word) => words.has(word)).map(
      (word) => `${file}: a decision may not use ${word}`,
    );
  });
}

/** Circles of imports inside a package. Between packages, the layers leave room for none. */
export function circleFaults(tree: Tree): string[] {
  const faults: string[] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) faults.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (visited.has(file) || !(file in tree)) return;
    visited.add(file);
    for (const target of filesImportedBy(tree, file)) visit(target, [...path, file]);
  };
  for (const file of sourcesIn(tree)) visit(file, []);
  return faults;
}

/** An install from a git URL reads only the root's dependencies, so they must cover every package's but its optional peers. */
export function rootFaults(tree: Tree): string[] {
  const root = dependenciesOf(tree["package.json"]);
  return Object.keys(tree)
    .filter((file) => /^packages\/[^/]+\/package\.json$/.test(file) && !JSON.parse(tree[file]).private)
    .flatMap((file) =>
      [...dependenciesOf(tree[file])]
        .filter(([name]) => !JSON.parse(tree[file]).peerDependenciesMeta?.[name]?.optional)
        .filter(([name, version]) => !name.startsWith("@watch/") && root.get(name) !== version)
        .map(([name, version]) => `${file}: the root must list ${name} at ${version}`),
    );
}

/** Built-in modules that a pure entry point reaches, through any of the repository's own files. */
export function purityFaults(tree: Tree): string[] {
  const entries = entryPoints(tree);
  const faults: string[] = [];
  for (const [entry, start] of entries) {
    if (entry.includes("/node") || IMPURE_PACKAGES.includes(ownerOf(entry))) continue;
    const reached = new Set([start]);
    for (const file of reached) {
      for (const specifier of importsOf(tree, file)) {
        const next = isRelative(specifier) ? resolve(file, specifier) : entries.get(specifier);
        if (specifier.startsWith("node:") || isBuiltin(specifier))
          faults.push(`${entry} reaches ${specifier} in ${file}`);
        else if (next === undefined) continue;
        else if (next in tree) reached.add(next);
        else faults.push(`${entry} reaches ${specifier} in ${file}, which names no file`);
      }
    }
  }
  return faults;
}
