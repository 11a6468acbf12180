import { expect, test } from "vitest";
import { connect, ERAS } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

test.each(ERAS)("two clients of the %s protocol finish a graph with no set-up", async (era) => {
  const project = createProject();
  const lead = await connect(project, { era, name: "claude-code" });
  const mate = await connect(project, { era, name: "codex-mcp-client" });

  const tasks = [
    { task_id: "test", title: "Test it", depends_on: ["build"] },
    { task_id: "build", title: "Build it", content: "Use Map<K, V>." },
  ];
  expect(await lead.call("create_task", { tasks })).toMatch(/You are lead.*\nCreated test, build \(1 blocked\)/);
  expect(await mate.call("claim_task")).toMatch(
    /You are codex, a teammate.*\nbuild \[in_progress @codex\].*\nUse Map<K, V>/,
  );

  const news = lead.call("wait_for_change");
  const next = await mate.call("claim_task", { status: "completed", note: "It is in src/a.ts", claim_next: true });
  expect(next).toContain("test [in_progress @codex]");
  expect(next).toContain("After build [completed @codex] Build it: It is in src/a.ts");

  await project.ok(["send", "codex", "Cover <empty> input"]);
  const done = await mate.call("claim_task", { status: "completed" });
  expect(done).toMatch(/<team-inbound from="user" .*type="direct".*>\nCover &lt;empty&gt; input\n<\/team-inbound>/);
  // The lead sleeps through the first completion, and reads of it at the end.
  expect(await news).toMatch(/<team-event kind="task-completed" task_id="build".*All tasks are finished/s);
  expect((await project.json(["task", "list"])).tasks.map((task) => task.status)).toEqual(["completed", "completed"]);
});
