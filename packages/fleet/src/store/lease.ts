import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { formatTime } from "@watch/core/internal";
import type { Claim, Claimant, SignOfLife } from "@watch/runtime";
import * as z from "zod/mini";
import { bigint, type Database } from "./database.ts";
import { watchRow } from "./schedule.ts";

const RENEWALS_A_LEASE = 10;
/** The signs of life are the bulk of a renewal, so only every so many carry them. */
const RENEWALS_A_REPORT = 5;

export const signSchema = z.object({
  polls: z.int(),
  polledAt: z.number(),
  nextPollAt: z.nullable(z.number()),
});
const claimedSchema = z.object({
  new_epoch: z.nullable(bigint),
  seen: z.nullable(bigint),
  held_by: z.nullable(z.string()),
  sign: z.nullable(signSchema),
});

interface Holding {
  claimant: Claimant;
  /** `undefined` while the claim is on its way. */
  epoch?: number;
  visits: number;
}

/** This process's hold on its watches: one lease, judged by the database's clock, and renewed while it has any. */
export class Lease {
  readonly #id = randomUUID();
  readonly #description = `process ${process.pid} on ${hostname()}, since ${formatTime(Date.now())}`;
  readonly #held = new Map<string, Holding>();
  #timer: NodeJS.Timeout | undefined;
  #renewing: Promise<void> | undefined;
  #renewedAt = Number.NEGATIVE_INFINITY;
  #renewals = 0;

  constructor(
    private readonly db: Database,
    private readonly renewals: Database,
    private readonly length: number,
  ) {}

  async claim(watch: string, claimant: Claimant): Promise<Claim | { owner: string }> {
    if (this.#held.has(watch)) return { owner: `this process (${process.pid})` };
    const held: Holding = { claimant, visits: 0 };
    this.#held.set(watch, held);
    this.#timer ??= setInterval(
      () => void this.#renew().catch(() => undefined),
      this.length / RENEWALS_A_LEASE,
    ).unref();
    try {
      if (performance.now() - this.#renewedAt > this.length / 2) await this.#renew();
      const [row] = await this.db.query(claimedSchema, `SELECT * FROM ${this.db.schema}.claim($1, $2)`, [
        watch,
        this.#id,
      ]);
      if (!row || row.new_epoch === null) return { owner: row?.held_by ?? "another process" };
      const epoch = row.new_epoch;
      Object.assign(held, { epoch, visits: row.seen });
      const release = async () => {
        if (this.#held.get(watch) === held) this.#held.delete(watch);
        await this.#letGo([{ name: watch, epoch }]);
      };
      return { epoch, predecessor: row.sign ?? undefined, release };
    } finally {
      if (held.epoch === undefined) this.#held.delete(watch);
    }
  }

  signOfLife(watch: string): SignOfLife | undefined {
    return this.#held.get(watch)?.claimant.signOfLife();
  }

  /** Tells the owner, if that is this process, of a commit that was made without its epoch. */
  writtenWithoutLease(watch: string): void {
    this.#held.get(watch)?.claimant.changed();
  }

  /** Stops renewing. What is still held passes to others when the lease runs out. */
  async end(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.#renewing?.catch(() => undefined);
  }

  #renew(): Promise<void> {
    this.#renewing ??= this.#renewOnce().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  async #renewOnce(): Promise<void> {
    const { schema } = this.db;
    const startedAt = performance.now();
    const settled = [...this.#held].filter(([, { epoch }]) => epoch !== undefined);
    const signs =
      this.#renewals++ % RENEWALS_A_REPORT === 0
        ? JSON.stringify(
            Object.fromEntries(settled.map(([name, { claimant }]) => [name, claimant.signOfLife()])),
          )
        : null;
    const owned = await this.renewals.query(
      watchRow,
      `WITH renewed AS (
         INSERT INTO ${schema}.owners AS own (id, description, alive_until) VALUES ($1, $2, now() + $3 * interval '1 ms')
         ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until, signs = coalesce($4, own.signs)
       ), swept AS (
         DELETE FROM ${schema}.owners WHERE id IN (
           SELECT id FROM ${schema}.owners WHERE alive_until < now() - interval '1 day' AND id <> $1 FOR UPDATE SKIP LOCKED)
       )
       SELECT name, epoch, visits FROM ${schema}.watches WHERE owner = $1`,
      [this.#id, this.#description, this.length, signs],
    );
    this.#renewedAt = startedAt;

    const rows = new Map(owned.map((row) => [row.name, row]));
    for (const [name, held] of settled.filter(([name, held]) => this.#held.get(name) === held)) {
      const row = rows.get(name);
      if (!row || row.epoch !== held.epoch) held.claimant.lost?.();
      else if (row.visits !== held.visits) held.claimant.changed();
      held.visits = row?.visits ?? held.visits;
    }
    // A release, or the reply to a claim, can be lost with the connection.
    await this.#letGo(owned.filter(({ name }) => !this.#held.has(name)));
    if (this.#held.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #letGo(claims: readonly { name: string; epoch: number }[]): Promise<void> {
    for (const { name, epoch } of claims) {
      await this.db.run(`UPDATE ${this.db.schema}.watches SET owner = NULL WHERE name = $1 AND epoch = $2`, [
        name,
        epoch,
      ]);
    }
  }
}
