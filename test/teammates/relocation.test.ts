import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive } from "./crew.ts";

/** Alice is in mid-turn, and holds a task. */
async function busyCrew() {
  const crew = await createCrew();
  const { pid } = await crew.spawn("alice", "Use tabs");
  await crew.reaches("alice", "idle");
  await crew.ok(["task", "create", "Port the parser", "--assignee=alice"]);
  await crew.ok(["send", "alice", '!call claim_task {"task_id":"task-1"}\n!hang']);
  await crew.reaches("alice", "working", { tasks: ["task-1"] });
  crew.fault("no-hanging");
  return { ...crew, pid };
}

test("a copy and an import leave the original's teammate and folder alone, and a moved project carries on", async () => {
  const crew = await busyCrew();
  const [copy, moved] = [join(crew.root, "copy"), join(crew.root, "moved")];
  const { opened: conversation } = await crew.entry("alice", "opened");

  await crew.ok(["import", "-", "--team=twin"], { input: await crew.ok(["export"]) });
  await crew.ok(["--team=twin", "send", "alice", "Hello"]);
  const { members } = await crew.json(["--team=twin", "members"]);
  expect(members.at(-1)).toMatchObject({ status: "failed", error: expect.stringContaining("is a copy") });

  cpSync(crew.dir, copy, { recursive: true });
  crew.onCleanup(() => crew.run(["stop"], { cwd: copy }));
  await crew.ok(["send", "alice", "In the copy"], { cwd: copy });
  const inCopy = await crew.entry("alice", "opened", 1);
  expect(inCopy.cwd).toBe(copy);
  expect(inCopy.opened).not.toBe(conversation);
  await eventually(() =>
    expect(crew.prompts("alice").at(-1)).toMatch(/hand-over.*You hold task-1.*Use tabs.*In the copy/s),
  );
  await crew.ok(["stop"], { cwd: copy });
  expect(await crew.member("alice")).toMatchObject({ status: "working", pid: crew.pid });
  expect(isAlive(crew.pid)).toBe(true);

  renameSync(crew.dir, moved);
  crew.onCleanup(async () => {
    await crew.run(["stop"], { cwd: moved });
    renameSync(moved, crew.dir);
  });
  await crew.ok(["send", "alice", "After the move"], { cwd: moved });
  expect((await crew.entry("alice", "opened", 2)).cwd).toBe(moved);
  await eventually(() => expect(crew.prompts("alice").at(-1)).toContain("After the move"));
});
