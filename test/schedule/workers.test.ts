import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/project.ts";
import { writeFiles } from "../worktrees/repository.ts";
import { createWorktreeCrew, read } from "../worktrees/team.ts";

test("a worker goes on while its change waits for the check, and another mends it when it does not land", async () => {
  const team = await createWorktreeCrew({ check_sandbox: false });
  const gate = join(team.dir, ".git", "gate");
  // b's own check waits for the test, and a and b fail together.
  const wait = `if [ -e b.md ] && [ ! -e a.md ]; then touch ${gate}; while [ -e ${gate} ]; do sleep 0.05; done; fi`;
  const check = `${wait}; ! { [ -e a.md ] && grep -qs broken b.md; }`;
  await team.ok(["init", `--set=check_command=${check}`, '--set=workers={"kinds":["agent"],"max":2}']);
  await team.addTasks({ task_id: "a", content: "!hang", reviewers: ["user"] }, { task_id: "b", content: "!hang" });
  const [first, second] = await Promise.all(
    ["agent-1", "agent-2"].map(async (name) => {
      await team.entry(name, "prompt");
      const { cwd, env } = await team.entry(name, "opened");
      const client = await connect(team, { cwd, env: { CREWLINE_TEAM_JOIN: env.CREWLINE_TEAM_JOIN } });
      function completes(files, args = {}) {
        writeFiles(cwd, files);
        return client.call("claim_task", { status: "completed", ...args });
      }
      return { cwd, client, completes };
    }),
  );

  const handingIn = second.completes({ "b.md": "broken" });
  await eventually(() => expect(existsSync(gate)).toBe(true));
  expect(await first.completes({ "a.md": "a" })).toContain("End your turn");
  await team.ok(["task", "verify", "a", "pass"]);
  await team.addTasks("c");
  rmSync(gate);
  expect(await handingIn).toMatch(/^b \[landing.*It lands by itself.*c \[in_progress @agent-2\]/s);
  expect(existsSync(join(second.cwd, "b.md"))).toBe(false);

  await eventually(async () => expect(await team.events("task.released")).toMatchObject([{ task_id: "b" }]));
  expect(await first.client.call("claim_task")).toMatch(/b \[in_progress @agent-1\].*Feedback: The check exited/s);
  expect(read(first.cwd, "b.md")).toBe("broken");
  await first.completes({ "b.md": "mended" });
  await second.completes({ "c.md": "c" });

  await team.ok(["merge"]);
  expect(team.subjects()).toEqual(["a", "b", "c"]);
  expect(read(team.dir, "b.md")).toBe("mended");
  expect((await team.events("work.saved")).filter(({ resumable }) => !resumable)).toEqual([]);
});
