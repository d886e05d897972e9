import {
  type AndOr,
  type Assignment,
  type Command,
  forEachChild,
  type ParsedScript,
  parse,
  type Redirection,
  type Function as ShellFunction,
  type SyntaxNode,
} from "unbash";
import { baseName, resolvePath, type ShellCommand, unknown } from "../guard/shell.ts";
import { changeState, splitAssignment } from "./builtins.ts";
import { type Expanding, expandDocument, expandText, expandWord } from "./expand.ts";
import { foundBy } from "./find.ts";
import { readOptions } from "./options.ts";
import { outputOf } from "./output.ts";
import { Scope } from "./scope.ts";
import { type Inner, runBy } from "./wrappers.ts";

/** Work is counted in characters read or made, so that no loop, nesting or expansion can hold up a verdict. */
const MAX_WORK = 6_000_000;
const WORK_PER_COMMAND = 400;
const WORK_PER_WORD = 100;

/** Follows shell text as bash would run it, taking every branch. Each method gives what its part would print. */
export class Walker {
  readonly commands: ShellCommand[] = [];
  readonly writes = new Set<string>();
  /** What the text itself has put in files, in case it goes on to run one. */
  private readonly files = new Map<string, string>();
  private readonly globs = new Set<string>();
  private readonly called = new Set<ShellFunction>();
  /** The functions, aliases and files being run, which are not entered again. */
  private readonly running = new Set<ShellFunction | string>();
  private work = 0;

  script(text: string, scope: Scope, stdin: string): string {
    // Text inside text is parsed again at each level, so it costs more.
    this.spend(text.length * (this.work === 0 ? 1 : 4));
    const output = this.statements(parse(text), text, scope, stdin);
    // A function that is never called here may be called by the next text.
    for (const definition of scope.functions.values()) {
      this.spend(1);
      if (!this.called.has(definition)) this.call(definition, [unknown("")], new Scope(scope), "");
    }
    return output;
  }

  /** Runs one command whose words are already expanded. */
  run(words: readonly string[], scope: Scope, stdin: string): string {
    const [name] = words;
    if (name === undefined) return "";
    this.spend(words.reduce((sum, word) => sum + word.length + 1, WORK_PER_COMMAND + stdin.length));
    const inners = runBy(words, stdin);
    const globs = words.filter((word) => this.globs.has(word) || word.includes("/**/"));
    const folder = baseName(name) === "git" ? readOptions(words.slice(1), "-C -c").get("-C") : undefined;
    this.commands.push({
      words,
      cwd: folder === undefined ? scope.cwd : resolvePath(scope.cwd, folder),
      ...(globs.length > 0 && { globs }),
      ...(inners.some(({ isPartial }) => !isPartial) && { wraps: true }),
      ...(scope.via.length > 0 && { via: scope.via }),
    });
    if (baseName(name) === "find") for (const path of foundBy(words.slice(1))) this.globs.add(path);
    if (name === "tee")
      for (const path of readOptions(words.slice(1)).rest)
        this.files.set(resolvePath(scope.cwd, path), stdin);
    if (name.includes("/")) this.source(name, new Scope(scope).set("@", ...words.slice(1)), stdin);
    if (inners.length > 0) return inners.map((inner) => this.inner(inner, scope, stdin)).join("");
    return outputOf(words, stdin, scope.cwd, (path) => this.contentOf(path, scope));
  }

  private spend(units: number): void {
    this.work += units;
    if (this.work > MAX_WORK) throw new RangeError("The shell text is too much to follow.");
  }

  private unread(text: string, { cwd, via }: Scope): string {
    this.spend(text.length);
    this.commands.push({ words: [unknown(text)], cwd, via });
    return unknown("");
  }

  private statements(script: ParsedScript | undefined, text: string, scope: Scope, stdin: string): string {
    const [error] = script?.errors ?? [];
    if (script && !error) return this.each(script.commands, scope, stdin);
    // Bash runs the lines before a syntax error. What the parser makes of the rest is a guess.
    const lineStart = error && script?.pos === 0 ? text.lastIndexOf("\n", error.pos - 1) : -1;
    this.each(script?.commands.filter(({ end }) => end <= lineStart) ?? [], scope, stdin);
    return this.unread(text, scope);
  }

  private each(nodes: readonly SyntaxNode[], scope: Scope, stdin: string): string {
    let output = "";
    for (const node of nodes) output += this.node(node, scope, stdin);
    return output;
  }

  private children(node: SyntaxNode, scope: Scope, stdin: string): string {
    let output = "";
    forEachChild(node, (child) => {
      output += this.node(child, scope, stdin);
    });
    return output;
  }

  /** Follows branches of which any one, or none, may run. */
  private branches(nodes: readonly SyntaxNode[], scope: Scope, stdin: string): string {
    const taken = nodes.map((node) => ({ node, branch: new Scope(scope) }));
    const output = taken.map(({ node, branch }) => this.node(node, branch, stdin)).join("");
    for (const { branch } of taken) this.spend(scope.merge(branch));
    return output;
  }

  private node(node: SyntaxNode, scope: Scope, stdin: string): string {
    this.spend(1);
    switch (node.type) {
      case "Command":
        return this.command(node, scope, stdin);
      case "Statement":
        return this.node(node.command, node.background ? new Scope(scope) : scope, stdin);
      case "Pipeline":
        if (node.commands.length === 1) return this.each(node.commands, scope, stdin);
        return node.commands.reduce((input, stage) => this.node(stage, new Scope(scope), input), stdin);
      case "AndOr":
        return this.andOr(node, scope, stdin);
      case "Subshell":
        return this.node(node.body, new Scope(scope), stdin);
      case "If":
        this.node(node.clause, scope, stdin);
        return this.branches([node.then, ...node.elif, ...(node.else ? [node.else] : [])], scope, stdin);
      case "Case":
        this.node(node.word, scope, stdin);
        return this.branches(node.items, scope, stdin);
      case "For":
      case "Select": {
        const context = this.expanding(scope, stdin);
        const items = node.wordlist?.flatMap((word) => expandWord(word, context)) ?? scope.get("@") ?? [];
        return (items.length > 0 ? items : [unknown("")])
          .map((item) => this.node(node.body, scope.set(node.name.value, item), stdin))
          .join("");
      }
      case "Function":
        scope.functions.set(node.name.value, node);
        return "";
      case "Redirected":
        return this.redirected(node.redirects, scope, stdin, (input) =>
          this.node(node.command, scope, input),
        );
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
        this.spend(node.text.length);
        return this.statements(node.script, node.text, new Scope(scope), stdin);
      case "ProcessSubstitution": {
        this.spend(node.text.length);
        const path = `/dev/fd/${this.files.size}`;
        this.files.set(path, this.statements(node.script, node.text, new Scope(scope), stdin));
        return path;
      }
      default:
        return this.children(node, scope, stdin);
    }
  }

  private andOr({ commands, operators }: AndOr, scope: Scope, stdin: string): string {
    const start = scope.cwd;
    const outputs = commands.map((step, at) => {
      if (operators[at - 1] !== "||") return this.node(step, scope, stdin);
      // After `cd x || true`, the text goes on in either folder.
      const goesOn = step.type === "Command" && /^(true|:|echo)$/.test(step.name?.value ?? "");
      if (goesOn && scope.cwd !== start) scope.set("PWD", unknown(baseName(scope.cwd)));
      return this.branches([step], scope, stdin);
    });
    return outputs.join("");
  }

  private expanding(scope: Scope, stdin: string): Expanding {
    return {
      scope,
      globs: this.globs,
      read: (node) => this.node(node, scope, stdin),
      spend: (units) => this.spend(units),
    };
  }

  private command(node: Command, scope: Scope, stdin: string): string {
    this.spend(node.end - node.pos + node.suffix.length * WORK_PER_WORD);
    const context = this.expanding(scope, stdin);
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
      word.type === "Word" ? expandWord(word, context) : [this.assign(word, scope)],
    );
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    // Assignments before a command are for that command alone. `IFS= read x` must still set x.
    const inner =
      assignments.length > 0 && words.length > 0 && words[0] !== "read" ? new Scope(scope) : scope;
    for (const assignment of assignments) this.assign(assignment, inner);
    return this.redirected(node.redirects, scope, stdin, (input) => this.builtin(words, inner, input));
  }

  private assign({ name, value, append, index }: Assignment, scope: Scope): string {
    const context = this.expanding(scope, "");
    const before = append || index ? (scope.get(name) ?? []) : [];
    this.spend(before.join("").length);
    if (value.type === "ArrayValue")
      scope.set(name, ...before, ...value.elements.flatMap((word) => expandWord(word, context)));
    else if (index) scope.set(name, ...before, expandText(value, context));
    else scope.set(name, before.join("") + expandText(value, context));
    return `${name}=${scope.text(name)}`;
  }

  private redirected(
    redirects: readonly Redirection[],
    scope: Scope,
    stdin: string,
    run: (input: string) => string,
  ): string {
    if (redirects.length === 0) return run(stdin);
    const context = this.expanding(scope, stdin);
    let input = stdin;
    let target: { path: string; appends: boolean } | undefined;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        this.spend(redirect.body.text.length);
        input = redirect.delimiter?.quoted ? redirect.body.text : expandDocument(redirect.body, context);
        continue;
      }
      const word = redirect.target ? expandText(redirect.target, context) : "";
      if (redirect.type === "HereString") input = `${word}\n`;
      else if (redirect.operator === "<") input = this.contentOf(word, scope);
      else if (!(redirect.operator.endsWith("&") && /^[\d-]+$/.test(word))) {
        const path = resolvePath(scope.cwd, word);
        if (!path.startsWith("/dev/")) this.writes.add(path);
        const isOutput = redirect.descriptor?.type !== "FileDescriptor" || redirect.descriptor.value === 1;
        if (isOutput) target = { path, appends: redirect.operator.endsWith(">>") };
      }
    }
    const output = run(input);
    if (!target) return output;
    this.files.set(target.path, (target.appends ? (this.files.get(target.path) ?? "") : "") + output);
    return "";
  }

  private contentOf(path: string, scope: Scope): string {
    const content = this.files.get(resolvePath(scope.cwd, path)) ?? unknown(path);
    this.spend(content.length);
    return content;
  }

  /** Runs what only the shell itself can: functions, aliases, and the commands that change its state. */
  private builtin(words: readonly string[], scope: Scope, stdin: string): string {
    const [name = "", ...args] = words;
    const definition = scope.functions.get(name);
    if (definition && !this.running.has(definition)) return this.call(definition, args, scope, stdin);
    const alias = scope.aliases.get(name);
    if (alias !== undefined && !this.running.has(name))
      return this.once(name, () => this.script(`${alias} "$@"`, new Scope(scope).set("@", ...args), stdin));
    if (name === "eval") return this.script(args.join(" "), scope, stdin);
    if (/^(builtin|command)$/.test(name) && /^(cd|eval|source)$/.test(args[0] ?? ""))
      return this.builtin(args, scope, stdin);
    if (name === "source" || name === ".") {
      this.run(args, scope, "");
      return args[0] === "/dev/stdin"
        ? this.script(stdin, scope, "")
        : this.source(args[0] ?? "", scope, stdin);
    }
    const output = this.run(words, scope, stdin);
    changeState(name, args, scope, stdin);
    return output;
  }

  private call(definition: ShellFunction, args: readonly string[], scope: Scope, stdin: string): string {
    this.called.add(definition);
    const outer = scope.get("@") ?? [unknown("")];
    const output = this.once(definition, () => this.node(definition.body, scope.set("@", ...args), stdin));
    scope.set("@", ...outer);
    return output;
  }

  /** Follows a script file, if this same text wrote it. */
  private source(file: string, scope: Scope, stdin: string): string {
    const path = resolvePath(scope.cwd, file);
    const text = this.files.get(path);
    if (text === undefined || this.running.has(path)) return "";
    const isShell = !/^#!(?!.*sh\b)/.test(text) && !/\.(py|[cm]?[jt]s|rb|pl)$/.test(path);
    return isShell ? this.once(path, () => this.script(text, scope, stdin)) : this.unread(text, scope);
  }

  private once(what: ShellFunction | string, run: () => string): string {
    this.running.add(what);
    const output = run();
    this.running.delete(what);
    return output;
  }

  private inner(inner: Inner, outer: Scope, stdin: string): string {
    const scope = new Scope(outer);
    if (inner.cwd !== undefined) scope.set("PWD", resolvePath(outer.cwd, inner.cwd));
    if (inner.via !== undefined) scope.via = [...outer.via, inner.via];
    for (const pair of inner.env ?? []) scope.set(...splitAssignment(pair));
    if ("code" in inner) return this.unread(inner.code, scope);
    if ("words" in inner) {
      if (/^[^/]+\.\w+$/.test(inner.words[0] ?? "")) this.source(inner.words[0] ?? "", scope, stdin);
      return this.run(inner.words, scope, stdin);
    }
    scope.set("@", ...(inner.args ?? []));
    if ("script" in inner) return this.script(inner.script, scope, inner.script === stdin ? "" : stdin);
    return this.run([inner.file.includes("/") ? inner.file : `./${inner.file}`, ...inner.args], scope, stdin);
  }
}
