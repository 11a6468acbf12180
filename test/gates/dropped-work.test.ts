import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

test("releasing a gated task does not let its author end it", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "check_command=false"]);
  const alice = await join(project, "alice");
  const tasks = ["api", "docs", "slip"].map((task_id) => ({ task_id, title: task_id }));
  await alice.call("create_task", { tasks: [...tasks, { task_id: "ship", title: "Ship", depends_on: ["docs"] }] });
  await alice.call("claim_task", { task_id: "api" });
  await alice.call("update_task", { task_id: "api", action: "release" });

  for (const [task_id, action] of [
    ["api", "cancel"],
    ["api", "delete"],
    ["docs", "cancel"],
  ]) {
    expect(await alice.refused("update_task", { task_id, action })).toContain("a gated task");
  }
  await alice.call("update_task", { task_id: "slip", action: "cancel" });
});

test("waiting succeeds only if work was done and no teammate dropped its own", async () => {
  const project = createProject();
  const wait = () => project.run(["wait", "--until", "completed"]);
  const [lead, alice] = [await join(project, "lead"), await join(project, "alice")];
  const create = (task_id: string) => lead.call("create_task", { tasks: [{ task_id, title: task_id }] });
  await create("old");
  await lead.call("update_task", { task_id: "old", action: "cancel" });
  expect(await wait()).toMatchObject({ code: 1, stderr: expect.stringContaining("none completed") });

  await create("easy");
  await create("hard");
  await alice.call("claim_task", { task_id: "easy" });
  await alice.call("claim_task", { status: "completed", claim_next: true });
  expect(await alice.refused("update_task", { task_id: "hard", action: "delete" })).toContain("someone else made");
  await alice.call("update_task", { task_id: "hard", action: "cancel" });
  expect(await wait()).toMatchObject({ code: 1, stderr: expect.stringContaining("alice cancelled its own hard") });

  for (const action of ["reopen", "cancel"]) await lead.call("update_task", { task_id: "hard", action });
  expect(await wait()).toMatchObject({ code: 0, stdout: "The team is done: 1 completed, 2 cancelled.\n" });
});
