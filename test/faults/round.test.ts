import { beforeAll, describe, expect, inject, test } from "vitest";
import { check } from "./checker/check.ts";
import { figuresOf } from "./figures.ts";
import type { History } from "./harness/history.ts";
import { runRound } from "./harness/round.ts";

describe("a short round", () => {
  let history: History;
  beforeAll(async () => {
    history = await runRound({ seed: 1, kills: 40, journal: inject("postgresUrl" as never) });
  }, 600_000);

  test("16 servers that are killed, paused and cancelled break no promise", () => {
    expect(check(history)).toEqual([]);
    const { kills, pauses, cancelledCalls, claims, mailShown } = figuresOf(history);
    expect(kills).toBe(40);
    expect(Math.min(pauses, cancelledCalls, claims, mailShown)).toBeGreaterThan(0);
  });

  const isAnswer = ({ type, actor }) => type === "message.sent" && history.teammates.includes(actor);
  const withMail = ({ calls }: History) => calls.filter(({ text }) => text.includes("<team-inbound"));
  test.each<[string, string, (forged: History) => unknown]>([
    ["an acknowledged event is missing", "missing", ({ events }) => events.splice(events.length / 2)],
    ["mail is out of order", "mail", (forged) => (forged.calls = withMail(forged).reverse())],
    [
      "mail is shown twice",
      "mail",
      (forged) => forged.calls.push(...withMail(forged).map((call) => ({ ...call, fault: undefined }))),
    ],
    ["a teammate misses its mail", "answers", ({ events }) => events.splice(events.findIndex(isAnswer), 1)],
    ["a live server has another board", "replay", ({ liveBoards }) => (liveBoards.lead += "\nstray [pending] A task")],
    ["replay gives another state", "replay", ({ replayedTasks }) => replayedTasks[0].revision++],
  ])("the checker sees it when %s", (_, kind, forge) => {
    const forged = structuredClone(history);
    forge(forged);
    expect(check(forged)).toContainEqual(expect.stringMatching(`^${kind}:`));
  });
});
