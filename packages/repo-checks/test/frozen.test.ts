import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Option } from "commander";
import { beforeAll, describe, expect, test } from "vitest";
import { createProgram } from "../../cli/src/main.ts";
import { host } from "../../cli/test/mcp-host.ts";
import { project, ROOT } from "../../cli/test/project.ts";
import { apiReports, builtEntries } from "./api-report.ts";
import { cliReference } from "./cli-reference.ts";
import { fieldsOf, schemaOutline } from "./json-outline.ts";

const inDocs = (name) => join(ROOT, "docs/reference", name);
const page = (title, about, sections) =>
  `${[`# ${title}`, `${about} See [the index](README.md).`, ...sections].join("\n\n")}\n`;
const fenced = (...lines) => ["```text", ...lines, "```"].join("\n");

describe("the entry points", () => {
  const entries = builtEntries(ROOT);
  const fileOf = (entry) => `${entry.replace("@watch/", "").replaceAll("/", "-")}.md`;
  let reports;
  beforeAll(() => {
    reports = apiReports(entries);
  });

  test.each(Object.keys(entries))("%s matches its report", (entry) =>
    expect(reports[entry]).toMatchFileSnapshot(inDocs(`api/${fileOf(entry)}`)),
  );

  test.each(Object.entries(entries))("%s has at run time just the values that it declares", (entry, file) => {
    const [exports] = reports[entry].split("## Reached");
    const declared = [...exports.matchAll(/^(?:function|const|class) (\w+)/gm)].map(([, name]) => name);
    const built = createRequire(import.meta.url)(file.replace(/\.d\.ts$/, ".cjs"));
    expect(new Set(Object.keys(built))).toEqual(new Set(declared));
  });

  test("no report has lost its entry point", () => {
    const expected = [...Object.keys(entries).map(fileOf), "README.md", "json-output.md", "mcp-tools.md"];
    expect(readdirSync(inDocs("api")).filter((name) => !expected.includes(name))).toEqual([]);
  });

  test("no report names a path or a chunk", () => {
    expect(Object.values(reports).join("")).not.toMatch(/import\(|node_modules|\.js\b|\w\$\d/);
  });

  test.each([
    ["an export is removed", "@watch/ping", /(export \{.*) drain,?/, "$1"],
    ["a parameter is removed", "@watch/ping", /(function retryRefused\(pings: \w+), now: \w+/, "$1"],
    ["a parameter becomes required", "@watch/runtime/node", "fileStore(dir?:", "fileStore(dir:"],
    ["a field is removed", "@watch/probe", "maxBackoff?: Duration;", ""],
    [
      "a field of a schema changes type",
      "@watch/measure",
      /(noticed: \w+\.)ZodMiniBoolean<boolean>/,
      "$1ZodMiniString<string>",
    ],
    ["a field of a type that is not exported changes", "@watch/ping", "strict?: boolean;", "strict?: 1;"],
  ])("a report differs when %s", (_, entry, from, to) => {
    expect(apiReports(entries, (text) => text.replace(from, to))[entry]).not.toEqual(reports[entry]);
  });

  test("no report differs when only comments do", () => {
    expect(apiReports(entries, (text) => text.replaceAll("/** ", "/** Reworded. "))).toEqual(reports);
  });
});

describe("the command line", () => {
  test("matches its reference", async () =>
    expect(cliReference(await createProgram())).toMatchFileSnapshot(inDocs("cli.md")));

  const flagOf = (command, long) => command.options.find((option) => option.long === long);
  test.each([
    ["a flag is removed", (arm) => arm.options.splice(arm.options.indexOf(flagOf(arm, "--force")), 1)],
    [
      "a flag of a group is removed",
      (arm) => arm.options.splice(arm.options.indexOf(flagOf(arm, "--sink")), 1),
    ],
    ["a shared flag is removed", (arm) => arm.options.splice(arm.options.indexOf(flagOf(arm, "--json")), 1)],
    ["a hidden flag is added", (arm) => arm.addOption(new Option("--quietly").hideHelp())],
    ["a flag becomes required", (arm) => flagOf(arm, "--force").makeOptionMandatory()],
    ["a flag gains choices", (arm) => flagOf(arm, "--zone").choices(["UTC"])],
    ["a flag gains a default", (arm) => flagOf(arm, "--zone").default("CET")],
    ["an argument becomes optional", (arm) => arm.registeredArguments[0].argOptional()],
    ["a command is renamed", (arm) => arm.name("add")],
  ])("the reference differs when %s", async (_, change) => {
    const program = await createProgram();
    const before = cliReference(program);
    change(program.commands.find((command) => command.name() === "arm"));
    expect(cliReference(program)).not.toEqual(before);
  });
});

test("the MCP tools match their report", async () => {
  const { client, tools } = await host(project(), { flags: ["--allow-commands"] });
  const { resourceTemplates } = await client.listResourceTemplates();
  const sections = tools.map(({ name, inputSchema, outputSchema }) => {
    const schemas = fenced(`input: ${schemaOutline(inputSchema)}`, `output: ${schemaOutline(outputSchema)}`);
    return `## ${name}\n\n${schemas}`;
  });
  const resources = `## Resources\n\n${fenced(...resourceTemplates.map(({ uriTemplate }) => uriTemplate))}`;
  const about = "Generated from what `watchctl mcp` lists. A `closed` object takes no other field.";
  await expect(page("MCP tools", about, [...sections, resources])).toMatchFileSnapshot(
    inDocs("api/mcp-tools.md"),
  );
});

test("the fields that --json prints match their report", async () => {
  const app = project();
  const sections = [];
  const run = async (line, ...more) => {
    const { lines, stderr } = await app.ctl("--json", ...line.split(" "), ...more);
    expect(lines(), `${line}: ${stderr}`).not.toEqual([]);
    sections.push(`\`watchctl ${line}\`\n\n${fenced(fieldsOf(lines()))}`);
    return lines().at(-1);
  };

  app.write("state", "BUILDING\n");
  await run("arm deploy --file state --every 1h --sink console --force");
  await app.ctl("run", "--once", "--now");
  app.write("state", "ERROR\n");
  await run("run --once --now --ack");
  await run("ledger add deploy --class prohibition --key hold --text Wait. --forbids rollback");
  await run("ledger add deploy --key aside --text Hm. --need no");
  await run("pass begin deploy");
  await run("intervene deploy --action rollback -- true");
  await run("intervene deploy --action restart -- true");
  const { id } = await run(
    "ping send deploy --key down --ask Retry? --option yes --subject deploy --value ERROR --source state",
  );
  await run("pass end deploy");
  await run("ping mute deploy --for 1h --key noise");
  await run("ping list deploy");
  await run("status deploy");
  await run("ping ack deploy down --by operator");
  await run("ping answer deploy --option yes --by operator", id);
  await run("ping resolve deploy down");
  await run("report deploy");
  await run("measure deploy");
  for (const command of ["show", "prompt", "lint", "distil"]) await run(`ledger ${command} deploy`);
  await run("ledger retire deploy hold --by operator");
  await run("ledger prune deploy");
  await run("trigger deploy");
  await run("disarm deploy");

  const about =
    "Generated from one run of these commands, in order. It has the field names that the run gave, so a field that appears only in other cases is not here.";
  await expect(page("JSON output", about, sections).replace(/\d{4}-\d\d-\d\d/g, "DATE")).toMatchFileSnapshot(
    inDocs("api/json-output.md"),
  );
});

test("an outline differs when a field does", () => {
  expect(fieldsOf([{ b: [{ x: 1 }, { y: null }], a: 1 }])).toBe("{a, b: [{x, y}]}");
  const schema = { type: "object", properties: { description: { type: "string", description: "Any." } } };
  expect(schemaOutline(schema)).toBe("object {\n  description?: string\n}");
  expect(schemaOutline({ ...schema, required: ["description"], minProperties: 1 })).toBe(
    "object minProperties=1 {\n  description: string\n}",
  );
});
