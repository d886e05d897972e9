import { type Checks, expectSame, type Trial, WATCH } from "./trial.ts";

const LEDGER = "ledger.md";

async function expectFenced(trial: Trial, epoch: number): Promise<void> {
  for (const document of [LEDGER, "archive/2026-01-01.md"]) {
    expectSame(
      await trial.put(document, "late", { epoch }),
      "fenced",
      `An earlier owner's write to ${document}`,
    );
    expectSame(await trial.text(document), undefined, `${document} after a fenced write`);
  }
}

async function expectOwned(trial: Trial, expected: boolean, what: string): Promise<void> {
  for (const store of [trial.store, trial.other]) {
    const owned = await store.isOwned?.(WATCH);
    if (owned !== undefined) expectSame(owned, expected, what);
  }
}

export const OWNERS: Checks = {
  async "gives a watch to one of many claimants, and tells the others who has it"(trial) {
    const claims = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((turn) => trial.tryClaim({ store: trial.handle(turn) })),
    );
    expectSame(claims.filter((claim) => "epoch" in claim).length, 1, "The number of owners");
    expectSame(
      claims.filter((claim) => "owner" in claim && claim.owner).length,
      5,
      "The refusals that name one",
    );
    await trial.claim({ watch: "other", store: trial.other });
  },

  async "keeps a live owner as time passes"(trial) {
    const { epoch } = await trial.claim();
    for (let waits = 0; waits < 12; waits++) await trial.wait();
    expectSame("owner" in (await trial.tryClaim({ store: trial.other })), true, "A second claim is refused");
    expectSame(await trial.put(LEDGER, "still mine", { epoch }), "committed", "The owner's write");
  },

  async "raises the epoch with each claim, and fences the earlier owner"(trial) {
    const first = await trial.claim();
    await first.release();
    const second = await trial.claim({ store: trial.other });
    expectSame(second.epoch > first.epoch, true, "The epoch has risen");
    await expectFenced(trial, first.epoch);
    await second.release();
    await expectFenced(trial, first.epoch);
  },

  async "ignores a release by an earlier owner"(trial) {
    const first = await trial.claim();
    await first.release();
    await trial.claim();
    await first.release();
    expectSame("owner" in (await trial.tryClaim({ store: trial.other })), true, "A third claim is refused");
  },

  async "frees one watch of an owner that has two"(trial) {
    await trial.claim({ watch: "other" });
    await (await trial.claim()).release();
    await trial.claim({ store: trial.other });
    const kept = await trial.tryClaim({ watch: "other", store: trial.other });
    expectSame("owner" in kept, true, "The other watch is still owned");
  },

  async "takes short edits beside an owner, and tells it of each"(trial) {
    let told = 0;
    const { epoch } = await trial.claim({ changed: () => void told++ });
    for (const store of [trial.other, trial.store]) {
      const before = told;
      expectSame(await trial.put(LEDGER, `edit ${before}`, { store }), "committed", "A write with no epoch");
      await trial.eventually("the owner's changed() to be called", () => told > before);
    }
    const blind = await trial.store.commit(
      WATCH,
      [{ document: LEDGER, text: "mine", version: undefined }],
      epoch,
    );
    expectSame(blind.outcome, "conflict", "The owner's write over an edit that it has not read");
    expectSame(await trial.put(LEDGER, "mine", { epoch }), "committed", "The owner's write");
  },

  async "says whether a watch is owned, if it can tell"(trial) {
    await expectOwned(trial, false, "A watch that was never claimed is owned");
    const claim = await trial.claim();
    await trial.claim({ watch: "other" });
    await expectOwned(trial, true, "A claimed watch is owned");
    await claim.release();
    await expectOwned(trial, false, "A released watch is owned");
  },

  async "shows the owner's latest sign of life"(trial) {
    let sign = { polls: 1, polledAt: 1000, nextPollAt: 2000 };
    await trial.claim({ signOfLife: () => sign });
    const shown = async () => {
      const seen = await trial.other.signOfLife(WATCH);
      return (
        seen?.polls === sign.polls && seen.polledAt === sign.polledAt && seen.nextPollAt === sign.nextPollAt
      );
    };
    await trial.eventually("the first sign of life", shown);
    sign = { polls: 2, polledAt: 2000, nextPollAt: 3000 };
    await trial.eventually("the second sign of life", shown);
  },
};

export async function deadOwner(trial: Trial, kill: (watch: string) => Promise<number>): Promise<void> {
  const dead = await kill(WATCH);
  await trial.eventually(
    "a dead owner's watch not to be owned",
    async () => !(await trial.other.isOwned?.(WATCH)),
  );
  const { epoch } = await trial.eventually("a dead owner to be replaced", async () => {
    const claim = await trial.tryClaim({ store: trial.other });
    return "epoch" in claim ? claim : undefined;
  });
  expectSame(epoch > dead, true, "The epoch has risen");
  await expectFenced(trial, dead);
}
