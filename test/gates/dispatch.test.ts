import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

test("scheduled dispatch hands each free member its oldest assigned ready task, by mail that waits for it", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "dispatch_mode=scheduled"]);
  const lead = await join(project, "lead");
  const alice = await join(project, "alice");
  const bob = await project.invite("bob", "--plan-first");
  await lead.call("create_task", {
    tasks: [
      { task_id: "a", title: "First", content: "Start here", assignee: "alice" },
      { task_id: "b", title: "Second", assignee: "alice" },
      { task_id: "c", title: "Third", assignee: "bob", depends_on: ["a"] },
      { task_id: "d", title: "Nobody's" },
    ],
  });
  const statuses = async () => (await project.json(["task", "list"])).tasks.map(({ status }) => status);
  expect(await statuses()).toEqual(["in_progress", "pending", "blocked", "pending"]);
  expect(await alice.call("wait_for_change")).toContain("no claim is needed.\nStart here");

  expect(await alice.call("claim_task", { status: "completed" })).toContain('b "Second" is now yours');
  expect(await statuses()).toEqual(["completed", "in_progress", "planning", "pending"]);
  expect(await project.ok(["inbox"], bob)).toMatch(/c "Third" is now yours.*submit_plan/s);

  await alice.call("claim_task", { status: "completed", claim_next: true });
  expect(await alice.refused("claim_task", { task_id: "d" })).toContain("handed out");
  const news = alice.call("wait_for_change");
  await lead.call("update_task", { task_id: "d", assignee: "alice" });
  expect(await news).toContain('kind="task-assigned" task_id="d"');
});

test("switching to scheduled dispatch starts what was already assigned", async () => {
  const project = createProject();
  await project.invite("alice");
  await project.ok(["task", "create", "Waits", "--assignee", "alice"]);
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ status: "pending" });
  await project.ok(["init", "--set", "dispatch_mode=scheduled"]);
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ status: "in_progress" });
});

test("a person's task starts without a claim, and the lead cannot touch it", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  const pat = await project.invite("pat", "--human");
  await lead.call("create_task", { tasks: [{ task_id: "sign", title: "Sign it", assignee: "pat" }] });
  expect(await project.ok(["inbox"], pat)).toContain("is now yours");

  for (const change of [
    { action: "cancel" },
    { action: "release" },
    { action: "delete" },
    { title: "x" },
    { assignee: "lead" },
  ]) {
    expect(await lead.refused("update_task", { task_id: "sign", ...change })).toContain("pat, a person, is working");
  }
  for (const args of [
    ["invite", "pat", "--revoke"],
    ["invite", "pat"],
    ["task", "update", "sign", "--cancel"],
  ]) {
    expect(await project.run(args, lead)).toMatchObject({ code: 1 });
  }
  await project.ok(["task", "update", "sign", "--title", "Sign both copies"]);
  await project.ok(["task", "complete"], pat);
  expect(await lead.call("wait_for_change")).toContain('pat completed sign "Sign both copies"');
});

test("a person reviews from the command line, and the protection ends when they leave", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  const pat = await project.invite("pat", "--human");
  const tasks = [
    { task_id: "code", title: "Code", assignee: "lead", reviewers: ["pat"] },
    { task_id: "copy", title: "Copy", assignee: "pat", reviewers: ["lead"] },
  ];
  await lead.call("create_task", { tasks });
  await lead.call("claim_task");
  await lead.call("claim_task", { status: "completed" });
  expect(await project.ok(["task", "verify", "code", "pass"], pat)).toContain("code [completed @lead]");

  await project.ok(["task", "complete"], pat);
  await lead.refused("update_task", { task_id: "copy", action: "cancel" });
  await project.ok(["invite", "pat", "--revoke"]);
  await lead.call("update_task", { task_id: "copy", action: "cancel" });
});
