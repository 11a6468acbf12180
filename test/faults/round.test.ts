import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { createProject, ROOT } from "../support/project.ts";
import { check } from "./checker/check.ts";
import { figuresOf } from "./figures.ts";
import type { History } from "./harness/history.ts";
import { runRound } from "./harness/round.ts";

const PATIENCE = 600_000;

describe("a short round", () => {
  let history: History;
  beforeAll(async () => {
    history = await runRound({ seed: 1, kills: 40, journal: inject("postgresUrl" as never) });
  }, PATIENCE);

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

/** A scratch copy of the built product, with one guard cut out of it. */
function launcherWithout(guard: RegExp, replacement: string) {
  const { root } = createProject({ git: false });
  for (const part of ["bin", "dist", "package.json"]) {
    cpSync(join(ROOT, part), join(root, part), {
      recursive: true,
      filter: (path) => path !== join(ROOT, "dist", "cache"),
    });
  }
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  const bundles = readdirSync(join(root, "dist"))
    .filter((name) => name.endsWith(".cjs"))
    .map((name) => join(root, "dist", name))
    .map((path) => ({ path, source: readFileSync(path, "utf8") }))
    .filter(({ source }) => guard.test(source));
  expect(bundles.length, `${guard} is no longer in the bundle`).toBeGreaterThan(0);
  for (const { path, source } of bundles) writeFileSync(path, source.replace(guard, replacement));
  return join(root, "bin", "crewline.js");
}

const skipping = (name: string) => [new RegExp(`function\\s+${name}\\s*\\([^)]*\\)\\s*\\{`), "$&return;"] as const;

test.each([
  ["the refusal of a task that is taken", [/throw(\s+new\s+Refusal\(\W+TASK_ALREADY_CLAIMED)/, "$1"], /^owners:/],
  ["the limit of one active task", skipping("requireFree"), /^owners: .* a second task/],
  ["the return of a cancelled call's mail", skipping("markUnread"), /^mail: .* (lost|never got)/],
  ["the retry key", skipping("firstAttempt"), /^doubled:/],
] as const)(
  "the checker fails a build without %s",
  async (_, [guard, replacement], violation) => {
    const launcher = launcherWithout(guard, replacement);
    // A small round nearly always runs into the gap, but which calls meet is not fixed by the seed.
    let violations: string[] = [];
    for (let seed = 1; seed <= 5 && !violations.some((each) => violation.test(each)); seed++) {
      violations = check(await runRound({ seed, kills: 15, members: 4, launcher }));
    }
    expect(violations).toContainEqual(expect.stringMatching(violation));
  },
  PATIENCE,
);
