import { join } from "node:path";
import ts from "typescript";
import { builtEntries } from "../api-report.ts";
import { ROOT } from "./release.ts";

/** Who makes a value: a user's program, the SDK, or either, as with a type that is only exported by name. */
type Maker = "user" | "sdk" | "either";
const OTHER = { user: "sdk", sdk: "user", either: "either" } as const;

const { Object: OBJECT, Intersection, Instantiable, Any, Unknown, Never, Undefined, Void } = ts.TypeFlags;

/** The compiler's options and the files of the release's `tsconfig.json`. */
export const configIn = (dir: string) =>
  ts.parseJsonConfigFileContent(
    ts.readConfigFile(join(dir, "tsconfig.json"), ts.sys.readFile).config,
    ts.sys,
    dir,
  );

/**
 * What the entry points of the release, whose source is in `dir`, offered and today's built declarations do not.
 * It follows every export through its fields, parameters and results. What a generic type computes from its
 * arguments is not followed. `edit` changes one of today's files as it is read.
 */
export function typeLosses(dir: string, edit = (text: string) => text): string[] {
  const { options } = configIn(dir);
  const today = builtEntries(ROOT);
  const entries = Object.entries(options.paths).filter(([name]) => !name.endsWith("/internal"));
  const host = ts.createCompilerHost(options);
  const isTodays = (file: string) =>
    file.startsWith(join(ROOT, "packages")) && !file.includes("/node_modules/");
  host.readFile = (file) => (isTodays(file) ? edit(ts.sys.readFile(file)) : ts.sys.readFile(file));
  // The release's packages import each other's source, and today's each other's build.
  host.resolveModuleNameLiterals = (names, file) =>
    names.map(({ text }) =>
      ts.resolveModuleName(text, file, isTodays(file) ? { ...options, paths: undefined } : options, host),
    );
  const roots = entries.flatMap(([name, [source]]) => [join(dir, source), today[name] ?? []].flat());
  const program = ts.createProgram(roots, options, host);
  const checker = program.getTypeChecker();
  const compare = comparer(checker);
  const exportsOf = (file: string) =>
    new Map(
      checker
        .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
        .map((symbol) => [
          symbol.name,
          symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
        ]),
    );

  const losses = entries.flatMap(([entry, [source]]) => {
    if (!today[entry]) return [`${entry} is gone`];
    const exported = exportsOf(today[entry]);
    return [...exportsOf(join(dir, source))].flatMap(([name, was]) => {
      const is = exported.get(name);
      if (!is) return [`${name} is gone from ${entry}`];
      return was.flags & ts.SymbolFlags.Value
        ? compare(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is), name, "sdk")
        : compare(checker.getDeclaredTypeOfSymbol(was), checker.getDeclaredTypeOfSymbol(is), name, "either");
    });
  });
  return [...new Set(losses)].sort();
}

function comparer(checker: ts.TypeChecker) {
  const known = new Map<string, string[]>();
  const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
  const isObject = (type: ts.Type) => (type.flags & (OBJECT | Intersection)) !== 0;
  const isOptional = (symbol: ts.Symbol) => (symbol.flags & ts.SymbolFlags.Optional) !== 0;
  const fewest = (tries: string[][]) => tries.toSorted((a, b) => a.length - b.length)[0];
  const inLibrary = (symbol?: ts.Symbol) =>
    symbol?.declarations?.some((node) => node.getSourceFile().fileName.includes("/node_modules/"));
  const isPromised = ({ name, valueDeclaration: node }: ts.Symbol) =>
    !/^(~|#|__@)/.test(name) &&
    !(
      node &&
      (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private || ts.isInternalDeclaration(node))
    );
  const tagsAgree = (was: ts.Type, is: ts.Type) =>
    was.getProperties().every((field) => {
      const [old, other] = [checker.getTypeOfSymbol(field), is.getProperty(field.name)];
      return (
        !old.isStringLiteral() || !other || checker.isTypeAssignableTo(old, checker.getTypeOfSymbol(other))
      );
    });

  function compare(was: ts.Type, is: ts.Type, path: string, maker: Maker): string[] {
    const key = `${was.id} ${is.id} ${maker}`;
    if (was === is || was.flags & (Instantiable | Any | Unknown | Never)) return [];
    // A type that holds itself is taken to agree while it is being compared.
    if (known.has(key)) return known.get(key);
    known.set(key, []);
    const own = [was.aliasSymbol, was.symbol].find(
      (symbol) => /^[A-Z]/.test(symbol?.name ?? "") && !inLibrary(symbol),
    );
    const where = own?.name ?? path;
    const losses = membersOf(was).flatMap((member) => {
      if (member.flags & Instantiable || membersOf(is).some(({ flags }) => flags & Instantiable)) return [];
      if (member.flags & (Undefined | Void) && maker !== "user") return [];
      const gone = [`${where} has lost ${checker.typeToString(member)}`];
      if (!isObject(member)) return checker.isTypeAssignableTo(member, is) ? [] : gone;
      if (is.flags & (Any | Unknown)) return maker === "sdk" ? gone : [];
      const like = membersOf(is).filter((other) => isObject(other) && tagsAgree(member, other));
      const inner = was.isUnion() ? compare : compareObjects;
      const tries = like.map((other) => inner(member, other, where, maker));
      // One object type may have become several, which between them take all that it took.
      const isSplit = tries.length > 1 && checker.isTypeAssignableTo(member, is);
      return (
        fewest(tries)?.filter((loss) => !isSplit || tries.every((other) => other.includes(loss))) ?? gone
      );
    });
    known.set(key, [...new Set(losses)]);
    return known.get(key);
  }

  function compareObjects(was: ts.Type, is: ts.Type, where: string, maker: Maker): string[] {
    if (was.objectFlags & ts.ObjectFlags.Reference && (inLibrary(was.symbol) || checker.isTupleType(was))) {
      if (was.symbol?.name.includes("Zod")) return [];
      const alike = was.target === is.target || (checker.isArrayLikeType(was) && checker.isArrayLikeType(is));
      if (!alike) return [`${where} is no longer ${was.symbol?.name ?? "a tuple"}`];
      const now = checker.getTypeArguments(is);
      return checker
        .getTypeArguments(was)
        .flatMap((type, n) => compare(type, now[n] ?? now[0], where, maker));
    }
    const lost = was
      .getProperties()
      .filter(isPromised)
      .flatMap((old) => {
        const [field, path] = [is.getProperty(old.name), `${where}.${old.name}`];
        if (!field) return [`${path} is gone`];
        if (maker === "sdk" && isOptional(field) && !isOptional(old)) return [`${path} may be missing`];
        return compare(checker.getTypeOfSymbol(old), checker.getTypeOfSymbol(field), path, maker);
      });
    const isInstance = was.symbol?.flags & ts.SymbolFlags.Class;
    const demanded = (maker === "user" && !isInstance ? is.getProperties() : [])
      .filter((field) => isPromised(field) && !isOptional(field))
      .filter(({ name }) => !was.getProperty(name) || isOptional(was.getProperty(name)))
      .map(({ name }) => `${where}.${name} is required`);
    const [oldValues, values] = [was, is].map((type) => type.getStringIndexType());
    const calls = [ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(was, kind).flatMap((old) => {
        const tries = checker
          .getSignaturesOfType(is, kind)
          .map((call) => compareCalls(old, call, where, maker));
        return fewest(tries) ?? [`${where} cannot be called`];
      }),
    );
    return [
      ...lost,
      ...demanded,
      ...calls,
      ...(oldValues && values ? compare(oldValues, values, where, maker) : []),
    ];
  }

  function compareCalls(was: ts.Signature, is: ts.Signature, where: string, maker: Maker): string[] {
    if (is.parameters.length < was.parameters.length) return [`${where} takes fewer arguments`];
    if (maker === "sdk" && is.minArgumentCount > was.minArgumentCount)
      return [`${where} needs more arguments`];
    const [before, after] = [was, is].map(({ parameters }) =>
      parameters.map((one) => checker.getTypeOfSymbol(one)),
    );
    return [
      ...before.flatMap((type, n) => compare(type, after[n], `${where}(${n + 1})`, OTHER[maker])),
      ...compare(was.getReturnType(), is.getReturnType(), `${where}()`, maker),
    ];
  }

  return compare;
}
