import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew, parentOf } from "../teammates/crew.ts";

const UNTIL_COMPLETED = ["wait", "--until", "completed"];
const COMPLETE = '!call claim_task {"status":"completed"}';

test("a launched member that ignores its task is nudged three times, and then the wait gives up", async () => {
  const crew = await createCrew({ nudge_after_s: 0.2 });
  await crew.spawn("alice");
  await crew.ok(["task", "create", "Ignored", "--assignee=alice"]);
  await crew.ok(["send", "alice", "!say The test needs a database"]);
  const { stderr } = await crew.run(UNTIL_COMPLETED);
  expect(stderr).toMatch(/from alice.*needs a database.*task-1 waits for alice \(idle\)/s);
  expect(stderr).toContain("alice has had 3 nudges");
  expect(crew.prompts("alice").filter((prompt) => prompt.includes('kind="nudge"'))).toHaveLength(3);
  expect(await crew.notices("task-stalled")).toMatchObject([{ to: ["lead"] }]);
});

test("the wait replaces a supervisor that died in a turn, and sees the checked work through", async () => {
  const crew = await createCrew({ dispatch_mode: "scheduled", check_command: "test -f done" });
  writeFileSync(join(crew.dir, "done"), "");
  const { pid } = await crew.spawn("alice");
  await crew.ok(["task", "create", "Survives", `!hang\n${COMPLETE}`, "--assignee=alice"]);
  await crew.reaches("alice", "working");
  await crew.entry("alice", "prompt");
  process.kill(parentOf(pid), "SIGKILL");
  crew.fault("no-hanging");

  expect(await crew.ok(UNTIL_COMPLETED)).toContain("1 completed");
  expect(await crew.events("team.completed")).toHaveLength(1);
});

test("the wait does not undo a stop", async () => {
  const crew = await createCrew({ dispatch_mode: "scheduled" });
  await crew.spawn("alice");
  await crew.ok(["task", "create", "Stopped", "!hang", "--assignee=alice"]);
  await crew.reaches("alice", "working");
  await crew.ok(["stop"]);
  expect((await crew.run(UNTIL_COMPLETED)).stderr).toContain("task-1 waits for alice (stopped)");
  expect(crew.transcript("alice", "opened")).toHaveLength(1);
});

test("the lead is warned of a launched member's loop, which runs on", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", Array(12).fill("!call view_task").join("\n"));
  await crew.entry("alice", "result", 11);
  await eventually(async () => expect(await crew.notices("repeated-calls")).toMatchObject([{ to: ["lead"] }]));
});
