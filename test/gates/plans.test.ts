import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

const requestIn = (text) => String(/req-\d+/.exec(text));

async function planningTeam() {
  const project = createProject();
  const lead = await join(project, "lead");
  const alice = await join(project, "alice", "--plan-first");
  await lead.call("create_task", { tasks: [{ task_id: "api", title: "Design the API", assignee: "alice" }] });
  return { project, lead, alice, task: () => project.json(["task", "get", "api"]) };
}

test("only the newest plan can be decided, once, and a rejection asks for another", async () => {
  const { project, lead, alice, task } = await planningTeam();
  const first = requestIn(await alice.call("submit_plan", { task_id: "api", plan: "Use XML" }));
  const second = requestIn(await alice.call("submit_plan", { task_id: "api", plan: "Use YAML" }));
  expect(await lead.call("wait_for_change")).toContain(`approve(request_id=${second}).\nUse YAML`);
  expect(await lead.refused("approve", { request_id: first, approved: true })).toContain("withdrawn or replaced");

  await lead.call("approve", { request_id: second, approved: false, feedback: "JSON, please" });
  expect(await lead.refused("approve", { request_id: second, approved: true })).toContain("already decided by lead");
  expect(await alice.call("list_members")).toMatch(/Next: plan api with submit_plan.*was rejected.*JSON, please/s);
  expect(await task()).toMatchObject({ status: "planning", feedback: "JSON, please" });

  const third = requestIn(await project.ok(["task", "plan", "api", "-"], { ...alice, input: "Use JSON\n" }));
  await project.ok(["approve", third]);
  expect(await task()).toMatchObject({ status: "in_progress", plan: "Use JSON" });
  expect(await alice.call("claim_task", { status: "completed" })).toContain("api [completed @alice]");
});

test("no other route leads past the plan", async () => {
  const { project, lead, alice, task } = await planningTeam();
  expect(await alice.refused("update_task", { task_id: "api", action: "cancel" })).toContain("TEAM_LEAD_REQUIRED");
  expect(await alice.call("claim_task")).toContain("api [planning @alice]");
  const request_id = requestIn(await alice.call("submit_plan", { task_id: "api", plan: "Trust me" }));

  expect(await alice.refused("claim_task", { status: "completed" })).toContain("Call submit_plan");
  expect(await alice.refused("approve", { request_id, approved: true })).toContain("TEAM_LEAD_REQUIRED");
  expect(await lead.refused("update_task", { task_id: "api", assignee: "lead" })).toContain("INVALID_TRANSITION");
  for (const args of [
    ["task", "complete"],
    ["approve", request_id],
    ["task", "update", "api", "--delete"],
  ]) {
    expect(await project.run(args, alice)).toMatchObject({ code: 1 });
  }

  await alice.call("update_task", { task_id: "api", action: "release" });
  await alice.call("claim_task");
  expect(await lead.refused("approve", { request_id, approved: true })).toContain("TEAM_REQUEST_CLOSED");
  expect(await task()).toMatchObject({ status: "planning", plan: "" });
});

test("an approval does not travel with the task to another planner", async () => {
  const { project, lead, alice, task } = await planningTeam();
  await project.invite("bob", "--plan-first");
  const request_id = requestIn(await alice.call("submit_plan", { task_id: "api", plan: "Mine" }));
  await lead.call("approve", { request_id, approved: true });
  await lead.call("update_task", { task_id: "api", assignee: "bob" });
  expect(await task()).toMatchObject({ status: "planning", assignee: "bob", plan: "" });
});

test("a lead that must plan is answered by the person, and only planners have the tool", async () => {
  const project = createProject();
  const lead = await join(project, "lead", "--plan-first");
  const bob = await join(project, "bob");
  await project.ok(["task", "create", "Plan it"]);
  const request_id = requestIn(await lead.call("submit_plan", { task_id: "task-1", plan: "Boldly" }));
  expect(await lead.refused("approve", { request_id, approved: true })).toContain("your own request");
  expect(await project.ok(["inbox"])).toContain(request_id);
  expect(await bob.toolNames()).not.toContain("submit_plan");
  expect(await bob.refused("submit_plan", { task_id: "task-1", plan: "Me too" })).toContain("TEAM_FEATURE_OFF");
});
