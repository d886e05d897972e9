import { HOUR, MINUTE } from "@watch/core/internal";

/** Only spells this long are counted, since a gate is right to leave a blip untold. */
const LASTING = HOUR;

/** How late the outages, or the recoveries, that lasted an hour were told. The minutes are `null` if there were none. */
export interface Lateness {
  count: number;
  meanLateMinutes: number | null;
  maxLateMinutes: number | null;
}

interface Spell {
  healthy: boolean;
  since: number;
  until: number;
  /** The first poll after which the told state was on the same side. */
  toldAt: number | undefined;
  /** A watch's first spell is no turn. */
  turned: boolean;
}

/** Times each turn of health, from its first poll until the told state agrees with it. One that is never told is late by its whole length. */
export class TurnTimer {
  readonly #spells = new Map<string, Spell>();
  readonly #outages = { count: 0, sum: 0, max: 0 };
  readonly #recoveries = { count: 0, sum: 0, max: 0 };

  poll(watch: string, at: number, healthy: boolean, toldHealthy: boolean | undefined): void {
    let spell = this.#spells.get(watch);
    if (spell) spell.until = at;
    if (spell?.healthy !== healthy) {
      if (spell) this.#count(spell);
      spell = { healthy, since: at, until: at, toldAt: undefined, turned: spell !== undefined };
      this.#spells.set(watch, spell);
    }
    if (toldHealthy === healthy) spell.toldAt ??= at;
  }

  finish(): { outages: Lateness; recoveries: Lateness } {
    for (const spell of this.#spells.values()) this.#count(spell);
    this.#spells.clear();
    return { outages: inMinutes(this.#outages), recoveries: inMinutes(this.#recoveries) };
  }

  #count({ healthy, since, until, toldAt = until, turned }: Spell): void {
    if (!turned || until - since < LASTING) return;
    const total = healthy ? this.#recoveries : this.#outages;
    total.count++;
    total.sum += toldAt - since;
    total.max = Math.max(total.max, toldAt - since);
  }
}

function inMinutes({ count, sum, max }: { count: number; sum: number; max: number }): Lateness {
  const minutes = (ms: number) => (count === 0 ? null : Math.round((ms / MINUTE) * 100) / 100);
  return { count, meanLateMinutes: minutes(sum / count), maxLateMinutes: minutes(max) };
}
