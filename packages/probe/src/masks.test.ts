import { expect, test } from "vitest";
import { applyMasks, masks } from "./masks.ts";

const masked = (name, text) => applyMasks(text, [masks[name]]);

test.each([
  ...["Mon, 3 Jan 2026", "Monday, January 3rd, 2026", "January 3rd", "3rd of May", "3 May 2026"],
  ...[
    "03/01/2026",
    "12/31/26",
    "3.1.2026",
    "03-01-2026",
    "2026-01-03",
    "2026/1/3",
    "03-Jan-2026",
    "3 jan 2026",
  ],
  ...["Jan  3", "Sept. 30, 2026", "JAN 3", "May 2026", "3\u00a0March\u00a02026"],
])("%s is a date", (date) => {
  expect(masked("calendar-dates", `As of ${date}.`)).toBe("As of <masked>.");
});

test("a date is masked beside its time, which the mask for times hides", () => {
  expect(masked("calendar-dates", "Jan  3 10:00:01 host")).toBe("<masked> 10:00:01 host");
  expect(masked("calendar-dates", "2026-01-03T10:00:01Z")).toBe("<masked>T10:00:01Z");
  expect(applyMasks("Jan 3, 2026 at 9:05 PM", [masks.times, masks["calendar-dates"]])).toBe(
    "<masked> at <masked>",
  );
});

test.each([
  ...[
    "3 minutes ago",
    "an hour ago",
    "About a minute ago",
    "a few seconds ago",
    "1 hour, 5 minutes ago",
    "5m ago",
  ],
  ...[
    "2 yrs ago",
    "over 1 year ago",
    "just now",
    "Yesterday",
    "last week",
    "2d3h",
    "5m30s",
    "45s",
    "119m",
    "2y45d",
  ],
])("%s is an age", (age) => {
  expect(masked("relative-ages", `seen (${age}) here`)).toBe("seen (<masked>) here");
});

test.each(["About an hour", "Less than a second", "3 days"])("a container that is up %s stays up", (age) => {
  expect(masked("relative-ages", `Up ${age} (healthy)`)).toBe("Up <masked> (healthy)");
});

test("an age in a padded column is the same state when its width changes", () => {
  const row = (age) => masked("relative-ages", `api   Running   ${age.padEnd(8)}10.0.0.1`);
  expect(row("9m59s")).toBe(row("10m"));
});

test.each([
  ...[
    "v1.2.3",
    "1.10.26",
    "2026.1.3",
    "10.1.12.2026",
    "v3.1.2026",
    "3 may fail",
    "it may 3 times",
    "May I",
    "march 3 miles",
  ],
  ...[
    "1/1 Running",
    "3 Marchers",
    "Dec 100",
    "api-7d9f8-12d",
    "api-5d",
    "250m",
    "128Mi",
    "1.5s",
    "a 30 day trial",
    "Chicago",
  ],
])("%s is neither a date nor an age", (text) => {
  expect(applyMasks(text, [masks["calendar-dates"], masks["relative-ages"]])).toBe(text);
});

test.each(["1", "1 ", "1/", "Jan ", "1 day ", "1d", " "])(
  "a long run of %j is within the limit of time",
  (piece) => {
    const text = piece.repeat(50_000);
    expect(() => applyMasks(text, [masks["calendar-dates"], masks["relative-ages"]])).not.toThrow();
  },
);
