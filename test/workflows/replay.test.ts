import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Finished, Replay } from "../../src/workflows/replay.ts";

/** Runs branches of steps at once. `picks` chooses which live step finishes next; when they run out, the run dies. */
async function attempt(branches: string[][], journal: Finished[], picks: number[]) {
  const replay = new Replay([...journal]);
  const live: (() => void)[] = [];
  let replaying = 0;
  const answers = branches.map((): string[] => []);
  branches.forEach(async (inputs, branch) => {
    for (const input of inputs) {
      const { step } = replay.name(input);
      replaying++;
      let finished = await replay.recall(step);
      replaying--;
      if (!finished) {
        await new Promise<void>((resolve) => live.push(resolve));
        finished = { step, answer: `${input}${journal.length}` } as Finished;
        journal.push(finished);
      }
      answers[branch].push(finished.answer);
    }
  });
  for (const pick of [...picks, undefined]) {
    do await nextTurn();
    while (replaying > 0);
    if (pick !== undefined) live.splice(pick % live.length, 1)[0]?.();
  }
  return answers;
}

test("each branch gets its own answers back, whatever order equal steps finished in", async () => {
  const branches = fc.array(fc.array(fc.constantFrom("a", "b"), { maxLength: 5 }), { maxLength: 5 });
  const attempts = fc.array(fc.array(fc.nat(), { maxLength: 10 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(branches, attempts, async (script, orders) => {
      const journal: Finished[] = [];
      for (const picks of orders) {
        const answers = await attempt(script, journal, picks);
        expect(await attempt(script, journal, [])).toEqual(answers);
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a script's second try at a failed step is the step that a resume finds", () => {
  const replay = new Replay([]);
  const failed = replay.name("a");
  const other = replay.name("a");
  failed.free();
  expect([replay.name("a").step, other.step]).toEqual([failed.step, expect.not.stringMatching(failed.step)]);
});
