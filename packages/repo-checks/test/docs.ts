import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

/** Markdown files, by path from the repository's root. */
export type Pages = Record<string, string>;

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const pages: Pages = Object.fromEntries(
  [
    "README.md",
    "CONTRIBUTING.md",
    "SECURITY.md",
    ...readdirSync(join(root, "docs"), { recursive: true })
      .filter((name) => !/api\/(?!README)/.test(name))
      .map((name) => `docs/${name}`),
    ...readdirSync(join(root, "examples")).map((name) => `examples/${name}/README.md`),
  ]
    .filter((page) => page.endsWith(".md") && existsSync(join(root, page)))
    .map((page) => [page, readFileSync(join(root, page), "utf8")]),
);

const CHECKED = ["ts", "json", "sh"];
const NOT_CODE = ["text", "markdown"];
const FENCE = /^([ \t]*)(`{3,}|~{3,})[ \t]*([^\s`]*).*\n([\s\S]*?)^[ \t]*\2[ \t]*$/gm;

export const prose = (text: string) => text.replace(FENCE, "");

export function blocksOf(pages: Pages, wanted?: string) {
  return Object.entries(pages)
    .flatMap(([page, text]) =>
      [...text.matchAll(FENCE)].map(({ 3: kind, 4: code, index }) => {
        const line = text.slice(0, index).split("\n").length;
        return { page, line, kind, code, where: `${page}:${line}` };
      }),
    )
    .filter(({ kind }) => wanted === undefined || kind === wanted);
}

export function kindFaults(pages: Pages): string[] {
  const kinds = [...CHECKED, ...NOT_CODE];
  return blocksOf(pages)
    .filter(({ kind }) => !kinds.includes(kind))
    .map(({ where, kind }) => `${where}: "${kind}" is not one of ${kinds.join(", ")}`);
}

export function jsonFaults(pages: Pages): string[] {
  return blocksOf(pages, "json").flatMap(({ where, code }) => {
    try {
      JSON.parse(code);
      return [];
    } catch (error) {
      return [`${where}: ${error.message}`];
    }
  });
}

/** Each block is a module beside its page, so an example's README can import the example's files. */
export function typeFaults(pages: Pages, root: string): string[] {
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  options.moduleDetection = ts.ModuleDetectionKind.Force;
  const blocks = new Map(
    blocksOf(pages, "ts").map((block) => [join(root, `${block.page}.${block.line}.ts`), block]),
  );
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => blocks.get(name)?.code ?? ts.sys.readFile(name);
  const program = ts.createProgram([...blocks.keys()], options, host);
  return [...blocks].flatMap(([name, { page, line, where, code }]) => {
    const file = program.getSourceFile(name);
    const errors = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
    const hidden = ts
      .preProcessFile(code)
      .importedFiles.filter(({ fileName }) => /^@watch\/.*\/internal$|\bpackages\//.test(fileName));
    return [
      ...hidden.map(({ fileName }) => `${where}: ${fileName} is not a public entry point`),
      ...errors.map(({ start = 0, messageText }) => {
        const at = line + 1 + file.getLineAndCharacterOfPosition(start).line;
        return `${page}:${at}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
      }),
    ];
  });
}

/** A link's file must exist, and a heading that it names in one of the pages must too. */
export function linkFaults(pages: Pages, root: string): string[] {
  const anchorsOf = (text: string) =>
    [...prose(text).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  return Object.entries(pages).flatMap(([page, text]) =>
    [
      ...prose(text)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)/gm),
    ]
      .map(([, inline, defined]) => inline ?? defined)
      .filter((link) => {
        if (/^[a-z]+:/.test(link)) return false;
        const [file, anchor] = decodeURI(link).split("#");
        const target = file ? join(dirname(page), file) : page;
        if (!(target in pages)) return !existsSync(join(root, target));
        return anchor !== undefined && !anchorsOf(pages[target]).includes(anchor);
      })
      .map((link) => `${page}: ${link} leads nowhere`),
  );
}
