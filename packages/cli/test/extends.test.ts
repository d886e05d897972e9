import { expect, test } from "vitest";
import { project } from "./project.ts";

const SKILL = `import { defineSkill } from "@watch/runtime";
export default defineSkill({
  name: "safety",
  standing: [{ class: "prohibition", key: "no-force", text: "Never force-push.", commands: ["git push --force"] }],
});`;

test("a skill named by a flag binds the shell, and taking it out retires its line and says so", async () => {
  const app = project();
  app.write("skills/safety.ts", SKILL);
  app.write("state", "up");
  const arm = (...more) =>
    app.ctl("arm", "deploy", "--file", "state", "--sink", "console", "--force", ...more);
  const guard = async () => (await app.ctl("guard", "--json", "--", "git push --force")).lines().at(-1);

  expect(await arm("--extends", "./skills/absent.ts")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"./skills/absent.ts" does not exist'),
  });
  expect(await arm("--extends", "./skills/safety.ts")).toMatchObject({ code: 0 });
  expect(await guard()).toMatchObject({ decision: "deny", by: "no-force" });
  expect((await app.ctl("page", "deploy")).stdout).toMatch(/no-force.*From the skill safety/);

  expect((await arm()).stdout).toContain("./skills/safety.ts");
  expect((await app.ctl("run", "--once")).stderr).toMatch(/skill safety are retired.*no-force/);
  expect(await guard()).toMatchObject({ decision: "allow" });
});
