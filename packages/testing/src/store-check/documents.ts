import { type Checks, expectSame, WATCH } from "./trial.ts";

const LEDGER = "ledger.md";
const ARCHIVE = "archive/2026-01-01.md";
const WRITERS = 8;

const TEXTS = [
  "",
  " padded \r\n\r\n",
  "a\0b\0c\0d\0e\0f\0g\0h\0",
  "\ufeffstarts with a byte order mark",
  "é e\u0301 日本語 🙂 \u2028 \ufffd \u001b[2J",
  `'; -- "$1" \\u0000 \\ %s`,
  '{ "b": 1.0, "a": null }',
  "0123456789 é🙂\n".repeat(200_000),
];

export const DOCUMENTS: Checks = {
  async "has nothing at first, and reading makes nothing"(trial) {
    const { store } = trial;
    expectSame(await store.load(WATCH, LEDGER), undefined, "A document that was never written");
    expectSame(await trial.lines("journal"), [], "A log that was never written");
    expectSame(await store.signOfLife(WATCH), undefined, "The sign of life of an unknown watch");
    expectSame(await store.list(WATCH), [], "The documents of an unknown watch");
    expectSame(await store.list(), [], "The watches");
  },

  async "gives back any text unchanged"(trial) {
    for (const document of [LEDGER, ARCHIVE]) {
      for (const text of TEXTS) {
        expectSame(await trial.put(document, text), "committed", `A write to ${document}`);
        expectSame(await trial.text(document), text, `The text of ${document}`);
      }
    }
  },

  async "commits several documents, and gives their versions in order"({ store, other }) {
    const documents = ["retired.md", ARCHIVE, LEDGER, "bookkeeping.json"];
    const writes = documents.map((document) => ({ document, text: `in ${document}`, version: undefined }));
    const committed = await store.commit(WATCH, writes);
    const loaded = await Promise.all(documents.map((document) => other.load(WATCH, document)));
    const versions = "versions" in committed ? committed.versions : committed.outcome;
    expectSame(
      loaded.map((stored) => stored?.text),
      writes.map(({ text }) => text),
      "The texts",
    );
    expectSame(
      versions,
      loaded.map((stored) => stored?.version),
      "The versions that commit gave",
    );
  },

  async "refuses a write whose version is not the document's"(trial) {
    for (const document of [LEDGER, ARCHIVE]) {
      await trial.put(document, "one");
      const stale = (await trial.store.load(WATCH, document))?.version;
      await trial.put(document, "two", { store: trial.other });
      for (const write of [
        { document, version: stale },
        { document, version: undefined },
        { document: "absent.md", version: stale },
      ]) {
        const { outcome } = await trial.store.commit(WATCH, [{ ...write, text: "three" }]);
        expectSame(outcome, "conflict", `A write to ${write.document} at version ${write.version}`);
      }
      expectSame(await trial.text(document), "two", "The text after refused writes");
    }
  },

  async "writes nothing of a commit that conflicts"(trial) {
    await trial.put(LEDGER, "theirs");
    const documents = ["retired.md", ARCHIVE, LEDGER, "bookkeeping.json"];
    const writes = documents.map((document) => ({ document, text: "ours", version: undefined }));
    expectSame((await trial.store.commit(WATCH, writes)).outcome, "conflict", "The outcome");
    expectSame(await trial.other.list(WATCH), [LEDGER], "The documents after a conflict");
  },

  async "does not conflict over a document that a commit leaves alone"(trial) {
    await trial.put(LEDGER, "one");
    const version = (await trial.store.load(WATCH, LEDGER))?.version;
    await trial.put("retired.md", "other", { store: trial.other });
    const { outcome } = await trial.store.commit(WATCH, [{ document: LEDGER, text: "two", version }]);
    expectSame(
      [outcome, await trial.text("retired.md")],
      ["committed", "other"],
      "The outcome, and the other text",
    );
  },

  async "loses none of many concurrent edits"(trial) {
    for (const document of [LEDGER, ARCHIVE]) {
      const marks = Array.from({ length: WRITERS }, (_, turn) => String(turn));
      const add = async (mark: string, turn: number) => {
        const store = trial.handle(turn);
        for (let tries = 0; tries < 10 * WRITERS; tries++) {
          const old = await store.load(WATCH, document);
          const write = { document, text: (old?.text ?? "") + mark, version: old?.version };
          if ((await store.commit(WATCH, [write])).outcome === "committed") return;
        }
      };
      await Promise.all(marks.map(add));
      expectSame([...((await trial.text(document)) ?? "")].sort(), marks, `The edits in ${document}`);
    }
  },

  async "keeps watches apart, and lists them and their documents in order"(trial) {
    const watches = ["a", "a.b", "ab", "constructor", "index", "z".repeat(64)];
    await Promise.all(
      [...watches]
        .reverse()
        .map((watch, turn) => trial.put(LEDGER, watch, { watch, store: trial.handle(turn) })),
    );
    await trial.put(ARCHIVE, "old", { watch: "a" });
    await trial.store.append("a", "journal", ["a log is not a document"]);
    await trial.claim({ watch: "claimed-only" });
    expectSame(await trial.other.list(), watches, "The watches");
    expectSame(await trial.other.list("a"), [ARCHIVE, LEDGER], "The documents");
    for (const watch of watches) expectSame(await trial.text(LEDGER, watch), watch, `The ledger of ${watch}`);
  },
};
