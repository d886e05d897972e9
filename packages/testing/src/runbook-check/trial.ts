import { formatDuration } from "@watch/core";
import { own, quote, SECOND } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import type { Runbook } from "@watch/runtime";
import { isApproval } from "@watch/runtime/internal";
import type { SimulateOptions } from "../simulator/options.ts";
import { failure } from "../simulator/script.ts";
import { simulate } from "../simulator/simulate.ts";
import type { Simulation } from "../simulator/simulation.ts";
import { ApprovalAudit } from "./approvals.ts";
import type { Happening, History } from "./history.ts";
import type { Evidence, Judge } from "./invariants.ts";
import { PassRecorder } from "./pass-recorder.ts";

export interface Setting {
  runbook: Runbook;
  options: SimulateOptions;
  /** The healthy value of each check and condition that a history may change. */
  healthy: Readonly<Record<string, unknown>>;
  patience: number;
  judges: Readonly<Record<string, Judge>>;
}

export interface Breach {
  invariant: string;
  fault: string;
  steps: string[];
  transcript: string;
}

const FAILING = failure("the poll failed");

/** Plays a history from a healthy start, lets its end last, and then heals the world. Gives the first breach. */
export async function play(history: History, setting: Setting): Promise<Breach | undefined> {
  const trial = new Trial(setting);
  const sim = await trial.start();
  const steps = [`start with ${inWords(setting.healthy)}`];
  const judge = async (lasted?: Evidence["lasted"]) => {
    const { recorder, failing } = trial;
    const evidence = { sim, passes: recorder.passes, failing, unapproved: trial.unapproved(sim), lasted };
    for (const [invariant, faultIn] of Object.entries(setting.judges)) {
      const fault = await faultIn(evidence);
      if (fault !== undefined) return { invariant, fault, steps, transcript: sim.transcript };
    }
    return undefined;
  };
  const pass = async (step: string, ms: number, lasted?: Evidence["lasted"]) => {
    steps.push(`${step}; wait ${formatDuration(ms)}`);
    await sim.advance(formatDuration(ms));
    return judge(lasted);
  };

  let breach = await judge();
  for (const { happening, wait } of history) breach ??= await pass(await trial.apply(happening, sim), wait);
  if (breach) return breach;

  const sinks = trial.sinksWork ? "nothing changes" : await trial.apply({ kind: "sinks", work: true }, sim);
  breach = await pass(sinks, setting.patience, "unchanged");
  if (breach) return breach;

  await trial.apply({ kind: "interventions", work: true }, sim);
  for (const [name, value] of Object.entries(setting.healthy))
    await trial.apply({ kind: "set", name, value }, sim);
  return pass("all is healthy", setting.patience, "healthy");
}

function inWords(values: Readonly<Record<string, unknown>>): string {
  const parts = Object.entries(values).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return parts.join(", ") || "nothing to vary";
}

/** The world of one history. */
class Trial {
  sinksWork = true;
  #interventionsWork = true;
  readonly #audit: ApprovalAudit;
  readonly #world: Map<string, unknown>;
  readonly #scripts: { -readonly [Action in string]: NonNullable<SimulateOptions["interventions"]>[Action] } =
    {};

  /** An action's name is not known until `act` gives it, so its script is chosen then. */
  readonly recorder = new PassRecorder((action) => {
    const given = own(this.setting.options.interventions ?? {}, action) ?? (() => undefined);
    this.#scripts[action] = this.#interventionsWork ? given : failure("the intervention failed");
  });

  constructor(private readonly setting: Setting) {
    this.#world = new Map(Object.entries(setting.healthy));
    this.#audit = new ApprovalAudit(setting.runbook);
  }

  unapproved(sim: Simulation): Evidence["unapproved"] {
    return this.#audit.review(sim, (condition) => this.#world.get(condition) === true);
  }

  get failing(): string[] {
    return Object.keys(this.setting.runbook.checks).filter((name) => this.#world.get(name) === FAILING);
  }

  start(): Promise<Simulation> {
    const { runbook, options, healthy } = this.setting;
    const entries = Object.entries(healthy);
    const isCheck = (name: string) => Object.hasOwn(runbook.checks, name);
    const checks = entries.filter(([name]) => isCheck(name));
    const conditions = entries.flatMap(([name, value]) => (isCheck(name) ? [] : [[name, value === true]]));
    return simulate(this.recorder.watching(runbook), {
      ...options,
      checks: { ...options.checks, ...Object.fromEntries(checks) },
      conditions: { ...options.conditions, ...Object.fromEntries(conditions) },
      interventions: this.#scripts,
      onThrow: "retry",
    });
  }

  /** Makes it happen, and says what it was. */
  async apply(happening: Happening, sim: Simulation): Promise<string> {
    switch (happening.kind) {
      case "set":
        this.#set(sim, happening.name, happening.value);
        return `${happening.name} becomes ${JSON.stringify(happening.value)}`;
      case "fail":
        this.#set(sim, happening.name, FAILING);
        return `polls of ${happening.name} start to fail`;
      case "crash": {
        const { during, downFor } = happening;
        await sim.crash({ during, downFor });
        return `the process ${during ? `will crash in mid-${during}` : "crashes"}, to be down for ${downFor}`;
      }
      case "interventions":
        this.#interventionsWork = happening.work;
        return happening.work ? "interventions work" : "interventions start to fail";
      case "sinks":
        this.sinksWork = happening.work;
        if (happening.work) sim.sinkUp();
        else sim.sinkDown();
        return happening.work ? "the sinks are up" : "the sinks go down";
      case "answer":
        return this.#answer(sim, happening.choice);
      case "approval":
        return this.#answerApproval(sim, happening);
      case "nothing":
        return "nothing changes";
    }
  }

  #set(sim: Simulation, name: string, value: unknown): void {
    const isStream = own(this.setting.runbook.checks, name)?.kind === "stream";
    if (isStream || this.#world.get(name) !== value) this.recorder.spell++;
    this.#world.set(name, value);
    // The names are known only at run time, where `set` checks them.
    sim.set({ [name]: value } as Parameters<Simulation["set"]>[0]);
  }

  async #answer(sim: Simulation, choice: number): Promise<string> {
    const { openPings } = await sim.status();
    const ask = sim.pings.findLast(
      ({ type, id }) => type === "ask" && openPings.some((open) => open.id === id && !open.answered),
    );
    if (!ask) return "nothing changes";
    const option = ask.options?.[choice % ask.options.length];
    return this.#reply(
      sim,
      ask,
      option === undefined ? { text: choice % 2 === 0 ? "yes" : "no" } : { option },
    );
  }

  async #answerApproval(
    sim: Simulation,
    { option, late }: { option: string; late: boolean },
  ): Promise<string> {
    const ask = sim.pings.findLast(({ type, key }) => type === "ask" && isApproval(key));
    if (!ask) return "nothing changes";
    const left = late && ask.expiresAt ? Date.parse(ask.expiresAt) - sim.now.getTime() : 0;
    if (left > 0) await sim.advance(formatDuration(left + SECOND));
    return this.#reply(sim, ask, { option });
  }

  async #reply(sim: Simulation, ask: Message, reply: { option?: string; text?: string }): Promise<string> {
    if (reply.option === "yes") this.#audit.saidYes(ask, sim.now);
    this.recorder.spell++;
    this.recorder.answers++;
    const taken = await sim.answer(ask.id, reply);
    return `the operator answers ${quote(ask.key)} with ${quote(reply.option ?? reply.text ?? "")}${taken.isOk() ? "" : ", too late"}`;
  }
}
