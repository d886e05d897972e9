import { expect } from "vitest";
import { eventually, project } from "./project.ts";

/** A project with `deploy` armed on the file `state`, which says BUILDING. */
export async function armed(...flags) {
  const app = project();
  app.write("state", "BUILDING\n");
  const arm = () => app.ctl("arm", "deploy", "--probe", "cat state", "--every", "0.05", "--force", ...flags);
  expect(await arm()).toMatchObject({ code: 0 });
  return {
    ...app,
    arm,
    /** Waits until the ledger's board says `state`. */
    sees: (state) =>
      eventually(() =>
        expect(app.read(".kit/watch/deploy/ledger.md")).toMatch(new RegExp(`board:deploy.*${state}`)),
      ),
    /** Runs `intervene deploy --json`, and gives its result with its exit code. */
    async intervene(flags, ...command) {
      const ran = await app.ctl("intervene", "deploy", "--json", ...flags.split(" "), "--", ...command);
      expect(ran.lines()).toHaveLength(1);
      return { ...ran.lines()[0], code: ran.code, stderr: ran.stderr };
    },
  };
}
