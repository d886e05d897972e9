import { testCompiler } from "../../core/test/compile.ts";

const PRELUDE = `
import * as z from "zod";
import { defineRules } from "@watch/core";
import type { Sink } from "@watch/ping";
import { command, http } from "@watch/probe/node";
import { defineSkill, defineWatch, givenAtStart, memoryStore, startWatch } from "@watch/runtime";
declare const url: string, slack: (options: { env: string }) => Sink, rollBack: () => Promise<void>;
const Deploy = z.object({ state: z.enum(["BUILDING", "ERROR", "READY"]) });
type State = z.infer<typeof Deploy>["state"];
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Given>(given: Given, ...same: Same<Given, Expected> extends true ? [] : [never]) => void;
const rules = defineRules({
  classes: { "legal-hold": { kind: "standing", exempt: true, fields: z.object({ matter: z.string() }) } },
});
`;
const runbook = (act, members = "") => `const watch = defineWatch({
  name: "deploy",
  rules,
  checks: { deploy: http(url, { select: (body) => Deploy.parse(body).state }), queue: async () => 3 },
  conditions: { migrating: command("test -e var/migrating") },
  memo: z.object({ seen: z.number().default(0) }),
  deps: givenAtStart<{ region: string }>(),
  async act(pass) { ${act} },
  ${members}
});`;
const standing = (members) => runbook("", `standing: [{ key: "k", text: "t", ${members} }]`);

const withActions = (act) => `defineWatch({
  name: "api",
  checks: { api: async () => 200 },
  deps: givenAtStart<{ region: string }>(),
  actions: {
    restart: { subjects: ["web", "worker"], limit: 2, per: "1h", run: ({ subject, deps }) => { exactly<"web" | "worker">()(subject); exactly<string>()(deps.region); } },
    scale: { input: z.object({ to: z.number().default(1) }), run: ({ input }) => exactly<number>()(input.to) },
    flush: { run: ({ signal }) => signal.aborted },
    rollback: { approval: { expiresIn: "8h", on: ["api"] }, command: "./rollback.sh" },
  },
  async act(pass) { ${act} },
});`;

const withSkills = (act, members = "") => `const base = defineSkill({
  name: "base",
  rules,
  checks: { disk: () => 40 },
  conditions: { live: () => true },
  actions: { restart: { subjects: ["web"], run: () => 1 } },
});
const bare = defineSkill({ name: "bare" });
const given = defineSkill({
  name: "given",
  params: z.object({ to: z.string() }),
  skill: ({ to }, name) => defineSkill({ name, extends: [base], actions: { page: { run: () => to } } }),
});
defineWatch({
  name: "api",
  extends: [given({ to: "me" }), bare],
  checks: { api: async () => "up" },
  actions: { flush: { affects: ["disk"], run: () => 1 } },
  async act(pass) { ${act} },
  ${members}
});`;

const ACCEPTED = {
  "the parts of skills beside a runbook's own": withSkills(
    `if (pass.board.disk.measured && pass.board.api.measured) exactly<number>()(pass.board.disk.value);
    await pass.intervene({ action: "restart", subject: "web" });
    await pass.intervene({ action: "page" });
    await pass.intervene({ action: "flush" });
    exactly<string | undefined>()(pass.lines("legal-hold")[0]?.fields.matter);`,
    'standing: [{ class: "legal-hold", key: "k", text: "t", while: "live", fields: { matter: "m" } }]',
  ),
  "declared actions with no annotation":
    withActions(`await pass.intervene({ action: "restart", subject: "web" });
    await pass.intervene({ action: "scale", input: {} });
    await pass.intervene({ action: "flush", again: true });
    await pass.intervene({ action: "rollback" });
    ((any: import("@watch/runtime").Pass) => any.id)(pass);`),
  "actions that have only a run":
    'defineWatch({ name: "a", actions: { flush: { run: ({ signal }) => signal } }, act: (pass) => pass.intervene({ action: "flush" }) });',
  "a whole runbook with no annotation": `export default defineWatch({
    name: "deploy",
    rules,
    every: "2m",
    checks: { deploy: http(url, { select: (body) => Deploy.parse(body).state }) },
    conditions: { migrating: command("test -e var/migrating") },
    standing: [{ class: "prohibition", key: "no-rollback", text: "Do not roll back while a migration runs.", while: "migrating", forbids: ["rollback"] }],
    sinks: [slack({ env: "SLACK_URL" })],
    async act(pass) {
      const { deploy } = pass.board;
      if (!deploy.measured) {
        pass.ping({ key: "blind", report: "Cannot read the deploy.", evidence: [deploy] });
      } else if (deploy.value === "ERROR") {
        const { outcome } = await pass.intervene({ action: "rollback", limit: 1, per: "6h" }, rollBack);
        if (outcome !== "done") pass.ping({ key: "failed", ask: "The deploy is failing. Take over?", evidence: [deploy] });
      } else {
        pass.resolve("blind", "failed");
      }
    },
  });`,
  "a board narrowed on measured": runbook(`const { deploy, queue } = pass.board;
    if (deploy.measured) exactly<State>()(deploy.value); else exactly<string>()(deploy.error);
    if (queue.measured) exactly<number>()(queue.value);`),
  "typed changes": runbook("exactly<State | null | undefined>()(pass.changes.deploy?.to);"),
  "the fields of a class": runbook(
    'for (const line of pass.lines("legal-hold")) exactly<string>()(line.fields.matter);',
  ),
  "a typed memo and deps": runbook(
    "exactly<number>()(pass.memo.seen++); exactly<string>()(pass.deps.region);",
  ),
  "the value of an intervention":
    runbook(`const result = await pass.intervene({ action: "a" }, async () => 7);
    if (result.outcome === "done") exactly<number>()(result.value);`),
};
const REJECTED = {
  "a misspelt action of a skill": [withSkills('pass.intervene({ action: "paeg" });'), /"paeg".*"page"/s],
  "a wrong subject of a skill": [
    withSkills('pass.intervene({ action: "restart", subject: "db" });'),
    /"db".*"web"/s,
  ],
  "a misspelt class of a skill": [withSkills('pass.lines("legal-hlod");'), /"legal-hlod"' is not assignable/],
  "a wrong parameter of a skill": [`${withSkills("")} given({ to: 1 });`, /'number' is not assignable/],
  "an action that is not declared": [withActions('pass.intervene({ action: "reboot" });'), /"reboot"/],
  "a subject that is not declared": [
    withActions('pass.intervene({ action: "restart", subject: "db" });'),
    /"db"/,
  ],
  "a subject where none is declared": [
    withActions('pass.intervene({ action: "flush", subject: "web" });'),
    /subject/,
  ],
  "a missing subject": [
    `defineWatch({ name: "a", actions: { restart: { subjects: ["web"], command: "x" }, flush: { command: "y" } }, act: (pass) => pass.intervene({ action: "restart" }) });`,
    /'subject' is missing/,
  ],
  "input of the wrong type": [
    withActions('pass.intervene({ action: "scale", input: { to: "2" } });'),
    /'string' is not assignable/,
  ],
  "work of its own beside declared actions": [
    withActions('pass.intervene({ action: "reboot" }, rollBack);'),
    /never/,
  ],
  "a call by name where no action is declared": [runbook('pass.intervene({ action: "restart" });'), /never/],
  "a misspelt check": [runbook("pass.board.delpoy;"), /Property 'delpoy' does not exist.*deploy/s],
  "a misspelt change": [runbook("pass.changes.deplo;"), /Did you mean 'deploy'/],
  "a misspelt check in affects": [
    runbook('pass.intervene({ action: "a", affects: ["deplo"] }, rollBack);'),
    /"deplo".*"deploy"/,
  ],
  "a value that may be unmeasured": [runbook("pass.board.deploy.value;"), /Property 'value' does not exist/],
  "a state that cannot occur": [
    runbook('pass.board.deploy.measured && pass.board.deploy.value === "EROR";'),
    /no overlap/,
  ],
  "a misspelt class in lines": [runbook('pass.lines("legal-hlod");'), /"legal-hlod"' is not assignable/],
  "a misspelt class of a standing line": [standing('class: "prohibtion"'), /Did you mean '"prohibition"'/],
  "a misspelt condition": [standing('class: "prohibition", while: "migratng"'), /"migratng".*"migrating"/s],
  "a misspelt field of the memo": [runbook("pass.memo.sean;"), /Property 'sean' does not exist/],
  "deps of the wrong type": [
    `${runbook("")} startWatch(watch, { store: memoryStore(), deps: { region: 1 } });`,
    /'number' is not assignable to type 'string'/,
  ],
};

testCompiler(import.meta.url, PRELUDE, ACCEPTED, REJECTED);
