import { expect, test } from "vitest";
import { createLedger } from "../markdown/layout.ts";
import { applyEdits } from "./edit.ts";
import { record } from "./record.ts";
import { appendRetired } from "./retired.ts";

const draft = { class: "mechanism", key: "retry", text: "The queue retries twice." } as const;
const { ledger } = record(createLedger("queue"), draft, 0)._unsafeUnwrap();
const retire = (history, at, now) =>
  appendRetired(history, applyEdits(ledger, [{ key: "retry", line: null, at }], now).retired)._unsafeUnwrap();

test("a line that is retired twice has two entries", () => {
  expect(retire(retire("", 1000, 1000), 2000, 2000).match(/^## .*/gm)).toEqual([
    "## 1. 1970-01-01T00:00:01Z mechanism line retired",
    "## 2. 1970-01-01T00:00:02Z mechanism line retired",
  ]);
});

test("an edit that is applied again later, as after a crash, adds no entry", () => {
  const history = retire("", 1000, 1000);
  expect(retire(history, 1000, 9000)).toBe(history);
});
