import type * as FastCheck from "fast-check";
import type { Moment } from "../simulator/environment.ts";

/** One thing that the world does to a watch. */
export type Happening =
  | { kind: "set"; name: string; value: unknown }
  | { kind: "fail"; name: string }
  | { kind: "crash"; during: Moment | undefined; downFor: string }
  | { kind: "interventions" | "sinks"; work: boolean }
  | { kind: "answer"; choice: number }
  /** The last approval is answered, open or not. A late answer comes once it has expired. */
  | { kind: "approval"; option: "yes" | "no"; late: boolean }
  | { kind: "nothing" };

/** Each happening, and the milliseconds that pass after it. */
export type History = { happening: Happening; wait: number }[];

export type Values = Readonly<Record<string, readonly unknown[]>>;

const APPROVALS: Happening[] = [
  { kind: "approval", option: "yes", late: false },
  { kind: "approval", option: "no", late: false },
  { kind: "approval", option: "yes", late: true },
];

/** The first of `waits` is the one that a history shrinks to. */
export function histories(
  fc: typeof FastCheck,
  values: Values,
  waits: readonly number[],
  maxLength: number,
  approvals: boolean,
): FastCheck.Arbitrary<History> {
  const groups: [weight: number, Happening[]][] = [
    [1, [{ kind: "nothing" }]],
    [10, valueChanges(values)],
    [2, failures(values)],
    [
      3,
      ([undefined, "pass", "intervention", "send"] as const).flatMap((during) =>
        ["0s", "10m"].map((downFor) => ({ kind: "crash", during, downFor }) as const),
      ),
    ],
    [2, [false, true].map((work) => ({ kind: "interventions", work }))],
    [1, [false, true].map((work) => ({ kind: "sinks", work }))],
    [2, [0, 1, 2, 3].map((choice) => ({ kind: "answer", choice }))],
    [6, approvals ? APPROVALS : []],
  ];
  const happening = fc.oneof(
    ...groups
      .filter(([, group]) => group.length > 0)
      .map(([weight, group]) => ({ weight, arbitrary: fc.constantFrom(...group) })),
  );
  return fc.array(fc.record({ happening, wait: fc.constantFrom(...waits) }), { maxLength, size: "max" });
}

/** Each value and each failure, alone and then with each answer to an approval, which are too plain to leave to chance. */
export function plainHistories(values: Values, wait: number, approvals: boolean): History[] {
  const alone = [...valueChanges(values), ...failures(values)].map((happening) => [{ happening, wait }]);
  const answered = alone.flatMap((start) => APPROVALS.map((happening) => [...start, { happening, wait }]));
  return approvals ? [...alone, ...answered] : alone;
}

function valueChanges(values: Values): Happening[] {
  return Object.entries(values).flatMap(([name, list]) =>
    list.map((value): Happening => ({ kind: "set", name, value })),
  );
}

function failures(values: Values): Happening[] {
  return Object.keys(values).map((name) => ({ kind: "fail", name }));
}
