import type { Reading } from "@watch/core";
import type { Change, PollContext, Probe } from "@watch/probe";

/** A check is a probe, or any function that gives a value. */
export type Check = Probe | ((context: PollContext) => unknown);

export type Checks = Readonly<Record<string, Check>>;

/** The type of the value that a check gives. */
export type ValueOf<Given> =
  Given extends Probe<infer Value>
    ? Value
    : Given extends (context: PollContext) => infer Value
      ? Awaited<Value>
      : never;

/** The latest reading of every check. A reading can be given to a ping as evidence. */
export type Board<Given extends Checks = Checks> = {
  readonly [Name in keyof Given]: Reading<ValueOf<Given[Name]>> & {
    readonly subject: string;
    /** How a long state came to be what it is, in words. It says more than the start of that state would. */
    readonly change?: string;
  };
};

/** The checks that moved since the last handler finished. `null` is no value: none yet, or cannot-measure. */
export type Changes<Given extends Checks = Checks> = {
  readonly [Name in keyof Given]?: Omit<Change, "from" | "to"> & {
    from: ValueOf<Given[Name]> | null;
    to: ValueOf<Given[Name]> | null;
  };
};
