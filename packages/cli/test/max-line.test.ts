import { expect, test } from "vitest";
import { armed } from "./deploy-watch.ts";

const large = (word) => `${word} `.repeat(50_000).trim();

test("--max-line bounds a wake's line, and the command that it names gives the rest", async () => {
  const app = await armed("--every", "1h");
  const once = (...flags) => app.ctl("run", "--once", "--now", "--json", ...flags);
  await once();
  app.write("state", large("first"));
  expect(JSON.parse((await once()).stdout).changes[0].to).toBe(large("first"));

  app.write("state", large("second"));
  const line = (await once("--ack", "--max-line", "1000")).stdout.trimEnd();
  expect(line.length).toBeLessThanOrEqual(1000);
  const { id, changes, cut } = JSON.parse(line);
  expect(changes).toMatchObject([{ to: expect.stringMatching(/^second .*…$/) }]);
  const begun = JSON.parse((await app.ctl(...cut.see.split(" ").slice(1))).stdout);
  expect(begun.wake).toMatchObject({ id, changes: [{ from: large("first"), to: large("second") }] });

  expect(app.read(".kit/watch/deploy/journal.jsonl").length).toBeLessThan(40_000);
  expect(await once("--max-line", "499")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("from 500 up"),
  });
});
