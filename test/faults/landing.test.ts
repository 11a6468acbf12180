import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../../bench/sandbox.ts";
import { writeFiles } from "../worktrees/repository.ts";
import { checkLandings, landingFigures } from "./landing/checker.ts";
import { runLandings } from "./landing/round.ts";

test("changes land once and green under kills, and the checker sees it if they do not", {
  timeout: 600_000,
}, async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  const aftermath = await runLandings(sandbox, { seed: 1, landings: 10, workers: 3, killOneIn: 100 });
  expect(checkLandings(aftermath)).toEqual([]);
  expect(landingFigures(aftermath).landings).toBeGreaterThanOrEqual(10);
  expect(aftermath.kills).not.toEqual([]);

  const { git, events } = aftermath;
  const { task_id } = events.find(({ type }) => type === "change.landed") ?? {};
  writeFiles(git("rev-parse", "--show-toplevel"), { "draft.txt": "unaccepted\n", "own/again": `${task_id}\n` });
  git("add", "--all");
  git("commit", "-m", "Forged");
  expect(checkLandings(aftermath).map((violation) => violation.split(":")[0])).toEqual(["red", "unaccepted", "count"]);
});
