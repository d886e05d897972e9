import { SECOND } from "@watch/core/internal";
import { nextFire } from "@watch/probe/internal";
import type { Bookkeeping } from "../model/bookkeeping.ts";

/** Two machines' clocks differ by about this much, which holds nothing up for long. */
const SKEW = 2 * SECOND;

export function clockWentBack(book: Bookkeeping, now: number): boolean {
  return now < book.at - SKEW;
}

/** When the clock has gone back, every timer goes back with it, so that none waits for the old time. */
export function rewind(book: Bookkeeping, now: number): Bookkeeping {
  if (!clockWentBack(book, now)) return book;
  const back = (at: number) => at + now - book.at;
  const backIfSet = (at: number | null) => (at === null ? null : back(at));
  const { wake, lease, pings, timers, ledgerFault } = book;
  return {
    ...book,
    at: now,
    armedAt: back(book.armedAt),
    polledAt: backIfSet(book.polledAt),
    nextPollAt: book.nextPollAt === null ? null : now,
    brakedUntil: null,
    passedAt: backIfSet(book.passedAt),
    timers: {
      ...timers,
      heartbeatAt: back(timers.heartbeatAt),
      schedules: timers.schedules.map((one) => ({ ...one, at: nextFire(one.cadence, now, now) ?? one.at })),
      pacedAt: backIfSet(timers.pacedAt),
      followUps: timers.followUps.map((followUp) => ({ ...followUp, at: back(followUp.at) })),
    },
    interventions: book.interventions.map((record) => ({
      ...record,
      at: back(record.at),
      runningUntil: record.runningUntil && back(record.runningUntil),
    })),
    ledgerFault: ledgerFault && { ...ledgerFault, retryAt: now },
    wake: wake && { ...wake, retryAt: back(wake.retryAt) },
    lease: lease && { ...lease, until: back(lease.until) },
    pings: {
      ...pings,
      incidents: pings.incidents.map((incident) => ({
        ...incident,
        waitingSince: back(incident.waitingSince),
      })),
      outbox: pings.outbox.map((delivery) => ({ ...delivery, nextAt: back(delivery.nextAt) })),
      waits: Object.fromEntries(Object.entries(pings.waits).map(([sink, at]) => [sink, back(at)])),
    },
  };
}
