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
  ["testing"],
  ["fleet"],
  ["cli"],
  ["bench"],
];
const IMPURE_PACKAGES = ["fleet", "cli"];

const layerOf = (name: string) => LAYERS.findIndex((layer) => layer.includes(name));
const ownerOf = (path: string) => path.split("/")[1];
const packageOf = (specifier: string) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
const isRelative = (specifier: string) => specifier.startsWith(".");
const resolve = (file: string, specifier: string) => posix.join(posix.dirname(file), specifier);

function importsOf(tree: Tree, file: string): string[] {
  const found: string[] = [];
  const visit = (node: ts.Node) => {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier)) found.push(specifier.text);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, tree[file], ts.ScriptTarget.Latest));
  return found;
}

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
      return resolve(file, specifier).startsWith(`packages/${owner}/`) ? undefined : "is outside its package";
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
  return Object.keys(tree)
    .filter((file) => /^packages\/[^/]+\/src\/.*(?<!\.test)\.ts$/.test(file))
    .flatMap((file) =>
      importsOf(tree, file).flatMap((specifier) => {
        const fault = faultIn(file, specifier);
        return fault ? [`${file}: ${specifier} ${fault}`] : [];
      }),
    );
}

/** An install from a git URL reads only the root's dependencies, so they must cover every package's. */
export function rootFaults(tree: Tree): string[] {
  const root = dependenciesOf(tree["package.json"]);
  return Object.keys(tree)
    .filter((file) => /^packages\/[^/]+\/package\.json$/.test(file) && !JSON.parse(tree[file]).private)
    .flatMap((file) =>
      [...dependenciesOf(tree[file])]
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
