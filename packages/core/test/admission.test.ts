import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { defineRules, linesOf } from "../src/index.ts";
import { withSentLine } from "../src/internal.ts";
import {
  add,
  ban,
  board,
  hold,
  ledgerOf,
  legal,
  MINUTE,
  mechanism,
  NOW,
  offer,
  pass,
  refusal,
  trap,
} from "./ledgers.ts";

const ANSWERS = [undefined, "yes", "no", "unsure"];
const TELL = "I thought the queue was stuck.";

/** By class and membership, the outcome when need is: left out, left out with a tell, yes, no, unsure. */
const ADMISSION = {
  "exempt yes": "in in in in in",
  "exempt unsure": "in-doubt in-doubt in not-needed in-doubt",
  "plain yes": "in in-doubt in not-needed in-doubt",
  "plain unsure": "in-doubt in-doubt in not-needed in-doubt",
  "none yes": "in-doubt in-doubt in not-needed in-doubt",
  "none unsure": "in-doubt in-doubt in not-needed in-doubt",
};
/** By class and membership, where it goes when the stated kind is: none, standing, situational. */
const FORK = {
  "prohibition yes": "standing/prohibition standing/prohibition standing/prohibition",
  "prohibition unsure": "standing/prohibition standing/prohibition standing/prohibition",
  "trap yes": "standing/trap standing/trap standing/trap",
  "trap unsure": "standing/trap standing/trap standing/trap",
  "mechanism yes": "standing/mechanism standing/mechanism standing/mechanism",
  "mechanism unsure": "situational/other standing/other situational/other",
  "ping yes": "situational/ping situational/ping situational/ping",
  "ping unsure": "situational/other standing/other situational/other",
  "none yes": "situational/other standing/other situational/other",
  "none unsure": "situational/other standing/other situational/other",
};
const combinations = (choices) =>
  Object.entries(choices).reduce(
    (all, [name, values]) => all.flatMap((some) => values.map((value) => ({ ...some, [name]: value }))),
    [{}],
  );

describe("admission", () => {
  test.each([
    ["prohibition", "exempt"],
    ["trap", "exempt"],
    ["mechanism", "plain"],
    ["ping", "plain"],
    ["none", "none"],
  ])("class %s is admitted and placed as the tables say, for every combination of answers", (name, sort) => {
    const ledger = ledgerOf([]);
    const kinds = [undefined, "standing", "situational"];
    for (const answers of combinations({
      member: ANSWERS,
      need: ANSWERS,
      narrative: [undefined, false, true],
      text: ["It is so.", TELL],
      kind: kinds,
    })) {
      const { member = "yes", need, narrative, text, kind } = answers;
      const column = need ? ANSWERS.indexOf(need) + 1 : Number(text === TELL);
      const verdict = narrative
        ? "narrative"
        : member === "no"
          ? "not-a-member"
          : ADMISSION[`${sort} ${member}`].split(" ")[column];
      const expected = verdict === "in" ? FORK[`${name} ${member}`].split(" ")[kinds.indexOf(kind)] : verdict;
      const draft = { ...answers, key: "k", rederive: "ls", class: name === "none" ? undefined : name };
      const outcome = offer(draft, undefined, ledger).match(
        ({ line }) => `${line.kind}/${line.class}`,
        ({ code }) => code,
      );
      expect(outcome, JSON.stringify(answers)).toBe(expected);
    }
  });

  test("evidence, a way to re-derive and having no other record do not earn a line its place", () => {
    expect(refusal({ key: "k", text: "Only this line says so.", evidence: NOW, rederive: "ls" }).code).toBe(
      "in-doubt",
    );
  });

  test("a line that its class's schema or recogniser rejects is refused, exempt or not", () => {
    const rules = defineRules({
      classes: {
        freeze: { kind: "standing", exempt: true, recognise: ({ text }) => text.startsWith("Do not") },
      },
    });
    expect(refusal({ ...hold, fields: {}, need: "yes" }, legal)).toMatchObject({
      code: "not-a-member",
      message: expect.stringContaining("matter"),
    });
    expect(refusal({ ...trap, class: "freeze" }, rules).code).toBe("not-a-member");
    expect(offer({ ...ban, class: "freeze" }, rules).isOk()).toBe(true);
  });

  test("a recogniser is given the fields as the class's schema reads them", () => {
    const fields = z.object({ matter: z.string() });
    const rules = defineRules({
      classes: {
        "legal-hold": { kind: "standing", fields, recognise: (line) => line.fields.matter === "2024" },
      },
    });
    expect(offer({ ...hold, fields: { matter: 2024 } }, rules).isOk()).toBe(true);
  });

  test("an unknown class is an error that lists the known ones", () => {
    expect(refusal({ ...ban, class: "ban" }, legal).message).toMatch(
      /"ban" is not a class.*prohibition, trap.*legal-hold/,
    );
  });

  test("a refusal returns the whole line, why, the answer that would change it, and where it goes", () => {
    const draft = { key: "k", text: "The probe lags.", about: "instrument" };
    expect(refusal(draft)).toMatchObject({
      line: draft,
      message: expect.stringContaining("doubt"),
      remedy: expect.stringContaining("need: yes"),
      destination: "memory",
    });
  });

  test("belonging is asked once: later writes leave an admitted line alone", () => {
    expect(
      linesOf(ledgerOf([{ ...mechanism, text: TELL, need: "yes" }, trap])).map(({ text }) => text),
    ).toContain(TELL);
  });
});

describe("tells", () => {
  test.each([TELL, "It turns out the disk was full."])("%j puts a member's need in doubt", (text) => {
    expect(refusal({ ...mechanism, text }).code).toBe("in-doubt");
  });

  test("an exempt line with a tell stays, with a warning", () => {
    expect(add(ledgerOf([]), { ...trap, text: TELL }).warnings).toEqual([
      expect.stringContaining("I thought"),
    ]);
  });

  test("a rule set can replace the detector", () => {
    const rules = defineRules({ tells: (text) => /ich dachte/i.exec(text)?.[0] });
    expect(refusal({ ...mechanism, text: "Ich dachte es." }, rules).code).toBe("in-doubt");
    expect(offer({ ...mechanism, text: TELL }, rules).isOk()).toBe(true);
  });
});

describe("evidence", () => {
  test("a situational line that cannot be re-derived is refused", () => {
    expect(refusal({ ...board, rederive: undefined }).code).toBe("no-rederive");
  });

  test("a class can supply the way to re-derive", () => {
    const rules = defineRules({ classes: { review: { kind: "situational", rederive: "gh pr list" } } });
    expect(add(ledgerOf([]), { class: "review", key: "k", text: "One is open." }, rules).line.rederive).toBe(
      "gh pr list",
    );
  });

  test("a line takes its reading's time, or is stamped now", () => {
    const evidence = { at: "2026-03-04T09:00:00Z", source: "GET /deploy" };
    expect(
      linesOf(
        ledgerOf([
          { ...board, rederive: undefined, evidence },
          { ...board, key: "b" },
        ]),
      ),
    ).toMatchObject([
      { evidence: evidence.at, rederive: "GET /deploy" },
      { evidence: "2026-03-04T10:00:00Z" },
    ]);
  });

  test("evidence from the future is refused", () => {
    expect(refusal({ ...board, evidence: NOW + MINUTE }).code).toBe("future-evidence");
  });
});

describe("pass records", () => {
  test("one holds the condition, what was done and what it meant, keyed by the condition", () => {
    expect(linesOf(ledgerOf([pass, pass]))).toMatchObject([
      { kind: "record", key: "pass:stall", text: pass.text, fields: pass.fields },
    ]);
  });

  test("one that did nothing, or has an unknown lesson, is refused", () => {
    for (const fields of [{ meant: "Nothing." }, { ...pass.fields, lesson: "team" }])
      expect(refusal({ ...pass, fields }).code).toBe("not-a-member");
  });

  test("the meaning is a fact about the system, never the keeper's reasoning", () => {
    expect(refusal({ ...pass, fields: { did: "Looked.", meant: TELL } }).code).toBe("in-doubt");
  });
});

describe("destinations", () => {
  test.each([
    ["plan", "plan"],
    ["instrument", "memory"],
    [undefined, "dropped"],
  ])("a refused or doubted line about %s goes to: %s", (about, destination) => {
    for (const answer of [{ narrative: true }, { need: "no" }, { need: "unsure" }]) {
      expect(refusal({ ...mechanism, ...answer, about }).destination).toBe(destination);
    }
  });

  test("a broken instrument leaves a trap on the ledger, and its story in memory", () => {
    expect(add(ledgerOf([]), { ...trap, about: "instrument" }).line.kind).toBe("standing");
    expect(refusal({ key: "why", text: TELL, about: "instrument" }).destination).toBe("memory");
  });

  test("the default home is a Markdown file that takes each line once", () => {
    const home = withSentLine(undefined, "plan", trap, NOW);
    expect(home).toContain(`- \`cache\` ${trap.text}`);
    expect(withSentLine(home, "plan", trap, NOW + MINUTE)).toBe(home);
  });
});
