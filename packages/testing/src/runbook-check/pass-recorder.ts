import { plainName } from "@watch/core/internal";
import type { Intervention, Pass, Runbook } from "@watch/runtime";
import type { Intervene } from "../simulator/environment.ts";

/** What one run of `act` saw and asked for. The journal has too little of this to judge it by. */
export interface SeenPass {
  wake: string;
  /** Goes up when a value changes or an ask is answered, so passes with the same number saw the same world. */
  spell: number;
  /** How many asks had been answered. */
  answers: number;
  unmeasured: string[];
  openPings: readonly string[];
  /** Whether it pinged or notified, even about something already open. */
  spoke: boolean;
  /** The ids of the pings that it opened. */
  opened: string[];
  ran: Intervention[];
  thrown?: { error: unknown };
}

/** Records what each run of `act` sees and asks for, without changing it. */
export class PassRecorder {
  readonly passes: SeenPass[] = [];
  spell = 0;
  answers = 0;

  constructor(private readonly beforeIntervention: (action: string) => void) {}

  watching(runbook: Runbook): Runbook {
    const { act } = runbook;
    if (!act) return runbook;
    return {
      ...runbook,
      act: async (pass) => {
        const seen = this.#follow(pass, runbook);
        try {
          await act(pass);
        } catch (error) {
          if (!pass.signal.aborted) seen.thrown = { error };
          throw error;
        }
      },
    };
  }

  #follow(pass: Pass, runbook: Runbook): SeenPass {
    const seen: SeenPass = {
      wake: pass.id,
      spell: this.spell,
      answers: this.answers,
      unmeasured: Object.keys(pass.board).filter((name) => !pass.board[name]?.measured),
      openPings: pass.openPings.map(({ key }) => key),
      spoke: false,
      opened: [],
      ran: [],
    };
    this.passes.push(seen);

    const { ping, notify } = pass;
    const intervene: Intervene = pass.intervene;
    pass.ping = (draft) =>
      ping(draft).andTee(({ id, reason }) => {
        seen.spoke = true;
        if (id !== undefined && (reason === "new" || reason === "held")) seen.opened.push(id);
      });
    pass.notify = (draft) =>
      notify(draft).andTee(() => {
        seen.spoke = true;
      });
    const recorded: Intervene = async (intervention, work) => {
      const [name, declared] =
        Object.entries(runbook.actions).find(
          ([name]) => plainName(name) === plainName(intervention.action),
        ) ?? [];
      for (const action of [intervention.action, name])
        if (action !== undefined) this.beforeIntervention(action);
      const result = await intervene(intervention, work);
      if (result.outcome === "done" || result.outcome === "failed")
        seen.ran.push({ ...intervention, limit: declared?.limit ?? intervention.limit });
      return result;
    };
    Object.assign(pass, { intervene: recorded });
    return seen;
  }
}
