import type { Function as ShellFunction } from "unbash";
import { unknown } from "../guard/shell.ts";

/** What a shell knows at one point of a text. A child sees its parent's variables, and changes only its own. */
export class Scope {
  /** Each value is a list, since any variable can be an array. `@` holds the arguments, and `PWD` the folder. */
  private readonly variables = new Map<string, readonly string[]>();
  readonly functions: Map<string, ShellFunction>;
  readonly aliases: Map<string, string>;
  /** The watches whose `intervene` this runs under. */
  via: readonly string[];

  constructor(private readonly parent?: Scope) {
    this.functions = parent?.functions ?? new Map();
    this.aliases = parent?.aliases ?? new Map();
    this.via = parent?.via ?? [];
  }

  get(name: string): readonly string[] | undefined {
    return this.variables.get(name) ?? this.parent?.get(name);
  }

  set(name: string, ...values: string[]): this {
    this.variables.set(name, values);
    return this;
  }

  text(name: string): string {
    const values = this.get(name);
    return values ? (values[0] ?? "") : unknown(name);
  }

  get cwd(): string {
    return this.text("PWD");
  }

  /** Takes in a branch that may or may not have run: what it changed could now be either value. Gives the work done. */
  merge(branch: Scope): number {
    let work = 0;
    for (const [name, values] of branch.variables) {
      const before = this.get(name) ?? [name];
      const either = [...before, ...values].join(" ");
      if (before.join(" ") !== values.join(" ")) this.set(name, unknown(either));
      work += either.length;
    }
    return work;
  }
}
