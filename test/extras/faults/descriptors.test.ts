import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createCrew, isAlive, parentOf } from "../../teammates/crew.ts";

test("a supervisor that runs out of file descriptors refuses the spawn, and keeps its other teammates", async () => {
  const crew = await createCrew();
  const { pid } = await crew.spawn("alice");
  const supervisor = parentOf(pid);
  const { stdout } = await promisify(execFile)("ls", [`/proc/${supervisor}/fd`]);
  // Enough to load code and write the journal, but not for a child's three pipes.
  await promisify(execFile)("prlimit", [`--pid=${supervisor}`, `--nofile=${stdout.split("\n").length + 3}`]);

  const { stderr } = await crew.run(["spawn", "bob", "--cli=agent"]);

  expect(stderr).toMatch(/TEAM_SPAWN_FAILED.*EMFILE/);
  await crew.ok(["send", "alice", "Still there?"]);
  expect((await crew.entry("alice", "prompt")).prompt).toContain("Still there?");
  expect([supervisor, pid].map(isAlive)).toEqual([true, true]);
});
