import { join } from "node:path";
import ts from "typescript";

/** The built declarations of each public entry point, by the name that a user imports. */
export function builtEntries(root: string): Record<string, string> {
  const { paths } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile).config
    .compilerOptions;
  return Object.fromEntries(
    Object.entries<string[]>(paths)
      .filter(([name]) => !name.endsWith("/internal"))
      .map(([name, [source]]) => [name, join(root, source.replace(/\/src\/(.*)\.ts$/, "/dist/$1.d.ts"))]),
  );
}

const OPTIONS: ts.CompilerOptions = {
  strict: true,
  target: ts.ScriptTarget.ES2023,
  lib: ["lib.es2023.d.ts"],
  types: ["node"],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const SPELT_OUT =
  ts.NodeBuilderFlags.NoTruncation |
  ts.NodeBuilderFlags.InTypeAlias |
  ts.NodeBuilderFlags.MultilineObjectLiterals |
  ts.NodeBuilderFlags.UseAliasDefinedOutsideCurrentScope;

const libraries = new Map<string, ts.SourceFile | undefined>();
const isLibrary = (file: string) => file.includes("/node_modules/");

/**
 * For each entry point: what it exports, then every type of ours that those reach and no entry point
 * exports. Comments are left out. `edit` changes a built file as it is read.
 */
export function apiReports(
  entries: Record<string, string>,
  edit = (text: string) => text,
): Record<string, string> {
  const host = ts.createCompilerHost(OPTIONS, true);
  const read = host.getSourceFile;
  host.getSourceFile = (file, version) => {
    if (!isLibrary(file)) return ts.createSourceFile(file, edit(ts.sys.readFile(file)), version, true);
    if (!libraries.has(file)) libraries.set(file, read(file, version));
    return libraries.get(file);
  };
  for (const file of Object.values(entries))
    if (!ts.sys.fileExists(file)) throw new Error(`${file} is missing. Run: npm run build`);
  const program = ts.createProgram(Object.values(entries), OPTIONS, host);
  const checker = program.getTypeChecker();
  const target = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const exportsOf = (file: string) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const exported = new Set(Object.values(entries).flatMap(exportsOf).map(target));

  return Object.fromEntries(
    Object.entries(entries).map(([entry, file]) => {
      const reached = new Set<ts.Symbol>();
      const print = (symbol: ts.Symbol, name: string) =>
        symbol.declarations
          .map((node) => printDeclaration(node, checker, (used) => reached.add(target(used))))
          .join("\n")
          .replaceAll(/^(declare [a-z]+|abstract class|interface|type) [\w$]+/gm, `$1 ${name}`)
          .replaceAll(/^declare /gm, "");

      const own = exportsOf(file)
        .toSorted((a, b) => (a.name < b.name ? -1 : 1))
        .map((symbol) => print(target(symbol), symbol.name));
      const behind: string[] = [];
      // Printing one adds what it reaches to the set, and the loop comes to those too.
      for (const symbol of reached)
        if (!exported.has(symbol) && isOurs(symbol)) behind.push(print(symbol, plainName(symbol.name)));

      const parts = [
        `# ${entry}\n\nGenerated from the built declarations. See [the index](README.md).`,
        fenced("Exports", own),
        ...(behind.length > 0 ? [fenced("Reached, but not exported", behind.sort())] : []),
      ];
      return [entry, `${withNames(parts.join("\n\n"))}\n`];
    }),
  );
}

/** Where an object type is spelt out again inside another, its name stands for it. */
function withNames(report: string): string {
  const objects = [...report.matchAll(/^type (\w+) = (\{\n(?: .*\n){3,}\});$/gm)];
  return objects
    .toSorted((a, b) => b[2].length - a[2].length)
    .reduce((text, [, name, body]) => {
      const anyIndent = body.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\n */g, "\\n *");
      return text.replace(new RegExp(`(?<!^type \\w+ = )${anyIndent}`, "gm"), name);
    }, report);
}

const fenced = (title: string, parts: string[]) => `## ${title}\n\n\`\`\`ts\n${parts.join("\n")}\n\`\`\``;

/** The bundler numbers the names that clash in a chunk. */
const plainName = (name: string) => name.replace(/\$\d+$/, "");

function isOurs({ declarations = [] }: ts.Symbol): boolean {
  return declarations.some((node) => {
    const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
    return statement.parent && ts.isSourceFile(statement.parent) && !isLibrary(statement.parent.fileName);
  });
}

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });

/** A type that is inferred from a schema is spelt out, because the type is the promise and the schema is not. */
function printDeclaration(
  declaration: ts.Node,
  checker: ts.TypeChecker,
  reach: (used: ts.Symbol) => void,
): string {
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  // A node that the checker has made is in no file, and carries its symbol.
  const symbolOf = (name) => (name.pos < 0 ? name.symbol : checker.getSymbolAtLocation(name));
  const lastOf = (name: ts.EntityName) => (ts.isQualifiedName(name) ? name.right : name);

  const visit = (node: ts.Node): ts.Node | undefined => {
    if (
      ts.isTypeReferenceNode(node) &&
      node.pos >= 0 &&
      /\.(infer|input|output)$/.test(node.typeName.getText())
    )
      return visit(checker.typeToTypeNode(checker.getTypeFromTypeNode(node), undefined, SPELT_OUT));
    if (ts.isImportTypeNode(node) && node.qualifier && !node.isTypeOf)
      return visit(ts.factory.createTypeReferenceNode(node.qualifier, node.typeArguments));
    // How a function takes its argument apart is its own affair, as are a class's private members.
    if (ts.isObjectBindingPattern(node)) return ts.factory.createIdentifier("given");
    if (
      node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.PrivateKeyword) &&
      !ts.isConstructorDeclaration(node)
    )
      return undefined;
    // The checker orders a union by when it first met each member.
    if (ts.isUnionTypeNode(node) && node.types.every((type) => type.literal?.text !== undefined))
      return ts.factory.createUnionTypeNode(
        node.types.toSorted((a, b) => (a.literal.text < b.literal.text ? -1 : 1)),
      );
    // A namespace's local name is the bundler's choice.
    if (ts.isQualifiedName(node)) return visit(lastOf(node));
    if (!ts.isIdentifier(node)) return ts.visitEachChild(node, visit, undefined);
    const symbol = symbolOf(node);
    if (symbol) reach(symbol);
    return ts.factory.createIdentifier(plainName(node.text));
  };
  return printer
    .printNode(ts.EmitHint.Unspecified, visit(statement), statement.getSourceFile())
    .replaceAll(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2));
}
