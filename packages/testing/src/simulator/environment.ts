import { type Clock, WatchError } from "@watch/core";
import { own, quote } from "@watch/core/internal";
import type { Message, Sink } from "@watch/ping";
import type { Probe } from "@watch/probe";
import type { Host, Intervention, InterventionResult, Pass, Runbook } from "@watch/runtime";
import { Activity } from "./activity.ts";
import type { ActionRun, SimulateOptions } from "./options.ts";
import type { SimulatedProcess } from "./process.ts";
import { hangs, perform, type Script, toStep } from "./script.ts";
import { ScriptedSteps, scriptedProbe } from "./scripted-probe.ts";

/** The moments inside a pass at which a crash can be set to come. */
export type Moment =
  /** `act` has run, and nothing is committed. */
  | "pass"
  /** An intervention has taken effect, and its outcome is not recorded. */
  | "intervention"
  /** A sink has a message, and that is not recorded. */
  | "send";

/** Both forms of `pass.intervene` as one, for what stands in for it. */
export type Intervene = (
  intervention: Intervention,
  work?: (signal: AbortSignal) => unknown,
) => Promise<InterventionResult>;

/** Where the runbook has no sink, pings go to one of this name. */
const STAND_IN_SINK = "operator";

/** The world outside a simulated watch: everything that the runbook would touch is replaced here, and nothing else is. */
export class FakeEnvironment {
  readonly activity = new Activity();
  readonly deliveries: { sink: string; message: Message; at: number }[] = [];
  readonly sinksDown = new Set<string>();
  /** What `act` threw, for the test to fail with. */
  readonly thrown: unknown[] = [];
  readonly sinks: readonly Sink[];
  readonly #scripts = new Map<string, ScriptedSteps>();

  constructor(
    private readonly runbook: Runbook,
    private readonly options: SimulateOptions,
    private readonly clock: Clock,
    private readonly reached: (moment: Moment) => void,
  ) {
    this.sinks = runbook.sinks.length > 0 ? runbook.sinks : [{ name: STAND_IN_SINK, send: () => undefined }];
    const { checks = {}, conditions = {}, stopWhen = false, dispatches = [], allow = {} } = options;
    for (const [name, script] of Object.entries(checks)) this.#script("check", name, script);
    for (const [name, script] of Object.entries(conditions)) this.#script("condition", name, script);
    this.set({ ...(runbook.stopWhen && { stopWhen }), ...(runbook.dispatches && { dispatches }) });

    const unscripted = (
      what: "check" | "condition",
      names: readonly string[],
      allowed: readonly string[] = [],
    ) => {
      const missing = names.find((name) => !this.#scripts.has(`${what} ${name}`) && !allowed.includes(name));
      if (missing === undefined) return;
      const fix = `Give ${what}s: { ${missing}: … }, or let it really run with allow: { ${what}s: ["${missing}"] }.`;
      throw new WatchError("unscripted", `The ${what} ${quote(missing)} has no script. ${fix}`);
    };
    // An inbox touches nothing outside the simulation, so it needs no script.
    const polled = Object.entries(runbook.checks).flatMap(([name, probe]) => ("inbox" in probe ? [] : name));
    unscripted("check", polled, allow.checks);
    unscripted("condition", Object.keys(runbook.conditions), allow.conditions);

    const command = allow.interventions?.find((action) => own(runbook.actions, action)?.command);
    if (command !== undefined && !options.host?.runAction)
      throw new WatchError(
        "bad-options",
        `The action ${quote(command)} is allowed, and its command needs somewhere to run. Give host: nodeHost(), from @watch/runtime/node.`,
      );
  }

  /** A name is a check's if there is one, else a condition's. */
  set(scripts: Readonly<Record<string, Script<unknown>>>): void {
    for (const [name, script] of Object.entries(scripts)) {
      const what = Object.hasOwn(this.runbook.checks, name)
        ? "check"
        : Object.hasOwn(this.runbook.conditions, name)
          ? "condition"
          : "probe";
      this.#script(what, name, script);
    }
  }

  #script(what: "check" | "condition" | "probe", name: string, script: Script<unknown>): void {
    const { checks, conditions, stopWhen, dispatches } = this.runbook;
    if (
      !own<unknown>({ check: checks, condition: conditions, probe: { stopWhen, dispatches } }[what], name)
    ) {
      const known = [...Object.keys(checks), ...Object.keys(conditions)].join(", ");
      throw new WatchError(
        "bad-script",
        `The runbook has no ${what === "probe" ? "check or condition" : what} ${quote(name)}. It has: ${known}.`,
      );
    }
    const scripted = this.#scripts.get(`${what} ${name}`) ?? new ScriptedSteps();
    scripted.set(script, this.clock.now());
    this.#scripts.set(`${what} ${name}`, scripted);
  }

  /** The runbook as one simulated process has it. */
  runbookFor(proc: SimulatedProcess): Runbook {
    const { checks, conditions, stopWhen, dispatches, rules, pings, actions, act } = this.runbook;
    const all = (what: string, probes: Runbook["checks"]) =>
      Object.fromEntries(
        Object.entries(probes).map(([name, probe]) => [name, this.#probe(`${what} ${name}`, probe)]),
      );
    return {
      ...this.runbook,
      checks: all("check", checks),
      conditions: all("condition", conditions),
      stopWhen: stopWhen && this.#probe("probe stopWhen", stopWhen),
      dispatches: dispatches && { ...dispatches, list: this.#probe("probe dispatches", dispatches.list) },
      actions: Object.fromEntries(
        Object.entries(actions).map(([action, { run, ...declared }]) => [
          action,
          {
            ...declared,
            run: run && ((context) => this.#intervene({ ...context, action }, proc, () => run(context))),
          },
        ]),
      ),
      afterHeartbeat: undefined,
      rules: {
        ...rules,
        destinations: Object.fromEntries(
          Object.keys(rules.destinations).map((about) => [about, () => undefined]),
        ),
      },
      sinks: this.sinks.map((sink) => this.#sink(sink, proc)),
      pings: { ...pings, sinks: pings.sinks.length > 0 ? pings.sinks : [{ name: STAND_IN_SINK }] },
      act: act && ((pass) => this.#act(act, pass, proc)),
    };
  }

  /** The machine as one simulated process has it. */
  hostFor(proc: SimulatedProcess): Host {
    const { documents = {}, host } = this.options;
    return {
      readDocument(path) {
        if (Object.hasOwn(documents, path)) return documents[path] ?? "";
        throw new Error(`The simulation has no document ${quote(path)}.`);
      },
      runTick: async () => undefined,
      runAction: async (command, context) => {
        const input: unknown = context.input === undefined ? undefined : JSON.parse(context.input);
        const output = await this.#intervene({ ...context, input }, proc, () =>
          host?.runAction?.(command, context),
        );
        return String(output ?? "");
      },
    };
  }

  #probe(id: string, real: Probe): Probe {
    const read: Probe["read"] = (context) => {
      const scripted = this.#scripts.get(id);
      // An `act` may be waiting for this, as when it intervenes, and only virtual time will end the wait.
      if (scripted && hangs(scripted.current(context.now))) this.activity.abandon();
      return scripted
        ? scriptedProbe(real, scripted).read(context)
        : this.activity.track(() => real.read(context));
    };
    return { ...real, read };
  }

  #sink(real: Sink, proc: SimulatedProcess): Sink {
    const allowed = this.options.allow?.sinks ?? false;
    const send: Sink["send"] = (message, context) =>
      proc.whileAlive(async () => {
        if (this.sinksDown.has(real.name)) throw new Error("The sink is down.");
        const result = allowed ? await this.activity.track(() => real.send(message, context)) : undefined;
        if (result?.outcome && result.outcome !== "accepted") return result;
        this.deliveries.push({ sink: real.name, message, at: context.now });
        this.reached("send");
        return result;
      });
    return {
      name: real.name,
      severities: real.severities,
      send,
      check: (env) => (allowed ? real.check?.(env) : undefined),
    };
  }

  async #act(act: NonNullable<Runbook["act"]>, pass: Pass, proc: SimulatedProcess): Promise<void> {
    const intervene: Intervene = pass.intervene;
    const pretended: Intervene = (intervention, work) =>
      intervene(intervention, work && ((signal) => this.#intervene(intervention, proc, () => work(signal))));
    Object.assign(pass, { intervene: pretended });
    try {
      await this.activity.track(() => act(pass));
    } catch (thrown) {
      if (!pass.signal.aborted && !proc.dead) this.thrown.push(thrown);
      throw thrown;
    }
    await proc.whileAlive(() => this.reached("pass"));
  }

  /** Does an action's real work if the test allows it, and otherwise what the test has scripted. */
  #intervene({ action, subject, input }: ActionRun, proc: SimulatedProcess, work: () => unknown) {
    return proc.whileAlive(async () => {
      const real = this.options.allow?.interventions?.includes(action);
      const value = await (real
        ? work()
        : this.#pretend({ action, subject, ...(input !== undefined && { input }) }));
      this.reached("intervention");
      return value;
    });
  }

  async #pretend(run: ActionRun): Promise<unknown> {
    const script = own(this.options.interventions ?? {}, run.action);
    const step = toStep(typeof script === "function" ? await script(run) : script);
    if (hangs(step)) this.activity.abandon();
    return (await perform(step)).value;
  }
}
