import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

/** Alice has completed `api`, on which `docs` depends. Every reviewer listed its tools before any review existed. */
async function inReview(reviewers: string[], ...settings: string[]) {
  const project = createProject();
  await project.ok(["init", ...settings.flatMap((setting) => ["--set", setting])]);
  const team = {};
  for (const name of ["lead", "alice", ...reviewers.map((entry) => entry.split(":")[0])]) {
    team[name] = await join(project, name);
    expect(await team[name].toolNames()).toContain("verify_task");
  }
  const tasks = [
    { task_id: "api", title: "Build the API", assignee: "alice", reviewers },
    { task_id: "docs", title: "Document it", depends_on: ["api"] },
  ];
  await team.lead.call("create_task", { tasks });
  await team.alice.call("claim_task", { task_id: "api" });
  const complete = () => team.alice.call("claim_task", { status: "completed", note: "See src/api.ts" });
  expect(await complete()).toContain("api [in_review @alice]");
  const vote = (name, decision, feedback?) => team[name].call("verify_task", { task_id: "api", decision, feedback });
  return { project, ...team, complete, vote, task: (id = "api") => project.json(["task", "get", id]) };
}

test.each(["autonomous", "scheduled"])("a review fails and then passes in %s dispatch", async (mode) => {
  const { alice, bob, cat, lead, complete, vote, task } = await inReview(
    ["bob", "cat:challenger"],
    `dispatch_mode=${mode}`,
  );
  expect(await bob.call("wait_for_change")).toMatch(/task-review-request.*round 1.*See src\/api.ts/s);
  expect(await cat.call("wait_for_change")).toContain("blind spots");

  expect(await vote("bob", "fail", "No tests")).toContain("in_review");
  expect(await vote("cat", "fail", "No timeout")).toContain("in_progress");
  expect(await alice.call("wait_for_change")).toContain("bob (fail): No tests\ncat (fail): No timeout");
  expect(await task("docs")).toMatchObject({ status: "blocked" });

  await complete();
  await vote("bob", "fail");
  expect(await vote("bob", "PASS")).toContain("in_review");
  expect(await vote("cat", "pass")).toContain("Now ready: docs");
  expect(await task()).toMatchObject({ status: "completed", review_round: 2, note: "See src/api.ts" });
  expect(await lead.call("wait_for_change", { timeout_s: 0 })).toContain("alice completed api");
});

test.each([
  [{ bob: "pass", ida: 0.8, ivo: "0.9" }, "completed"],
  [{ bob: "pass", ida: 0.8, ivo: 0.89 }, "in_progress"],
  [{ bob: "fail" }, "in_progress"],
  [{ bob: "pass", ida: 0 }, "in_review"],
  [{ ida: 1, ivo: 1 }, "in_review"],
])("the votes %j leave a task %s", async (votes, status) => {
  const { vote, task } = await inReview(["bob", "ida:inspector", "ivo:inspector"]);
  for (const [name, decision] of Object.entries(votes)) await vote(name, decision);
  expect(await task()).toMatchObject({ status });
});

test("a vote must fit its role", async () => {
  const { bob, ida } = await inReview(["bob", "ida:inspector"]);
  expect(await bob.refused("verify_task", { task_id: "api", decision: 1 })).toContain('"pass" or "fail"');
  for (const decision of ["pass", "85", "-0.1", "0,9"]) {
    expect(await ida.refused("verify_task", { task_id: "api", decision })).toContain("from 0 to 1");
  }
});

test("the last allowed round escalates once, and an operator settles it", async () => {
  const { project, alice, lead, complete, vote, task } = await inReview(["bob"], "max_review_rounds=2");
  await vote("bob", "fail");
  await complete();
  await vote("bob", "fail", "Still slow");
  await vote("bob", "fail", "Really");
  expect(await task()).toMatchObject({ status: "in_review", escalated: true });
  expect((await project.log()).filter(({ kind }) => kind === "review-escalated")).toHaveLength(1);
  expect(await lead.call("wait_for_change")).toContain("Still slow");
  expect(await alice.refused("verify_task", { task_id: "api", decision: "pass" })).toContain("UNAUTHORIZED");

  expect(await vote("lead", "fail", "Add an index")).toContain("in_progress");
  await complete();
  await vote("bob", "fail");
  await project.ok(["task", "verify", "api", "pass"]);
  expect(await task()).toMatchObject({ status: "completed" });
});

test("no other route leads past the review", async () => {
  const { project, alice, bob, lead, vote, task } = await inReview(["bob"]);
  const before = await project.log();
  await alice.refused("claim_task", { status: "completed" });
  for (const who of [alice, lead]) await who.refused("verify_task", { task_id: "api", decision: "pass" });
  for (const action of ["release", "cancel", "delete", "reopen"])
    await alice.refused("update_task", { task_id: "api", action });
  await lead.refused("update_task", { task_id: "api", assignee: "lead" });
  await lead.refused("update_task", { task_id: "api", title: "Something else" });
  await lead.refused("update_task", { task_id: "api", reviewers: ["lead"] });
  await bob.refused("claim_task", { task_id: "docs" });
  for (const args of [
    ["complete", "api"],
    ["verify", "api", "pass"],
  ]) {
    for (const who of [alice, {}]) expect(await project.run(["task", ...args], who)).toMatchObject({ code: 1 });
  }
  const written = (await project.log()).slice(before.length).filter(({ type }) => type.startsWith("task."));
  expect(written).toEqual([]);

  await vote("bob", "fail");
  expect(await alice.refused("update_task", { task_id: "api", content: "Nothing" })).toContain("LEAD_REQUIRED");
  expect(await lead.refused("update_task", { task_id: "api", assignee: "bob" })).toContain("bob reviews this task");
  await lead.call("update_task", { task_id: "api", assignee: "lead" });
  await lead.call("claim_task", { status: "completed" });
  expect(await task()).toMatchObject({ status: "in_review", review_round: 2 });
});

test("a review outlives its author, and escalates when its reviewer leaves", async () => {
  const { project, lead, vote, task } = await inReview(["bob", "cat"]);
  await project.ok(["invite", "alice", "--revoke"]);
  await vote("bob", "pass");
  await project.ok(["invite", "cat", "--revoke"]);
  expect(await lead.call("wait_for_change")).toContain("These reviewers have left: cat");
  await project.ok(["task", "verify", "api", "fail", "Start over"]);
  expect(await lead.call("wait_for_change")).toContain("alice has left. Back on the board: api");
  expect(await task()).toMatchObject({ status: "pending", assignee: null, feedback: "Start over" });
});

test("reviewers hear when their review is called off", async () => {
  const { bob, lead } = await inReview(["bob"]);
  await lead.call("update_task", { task_id: "api", action: "cancel" });
  expect(await bob.call("wait_for_change")).toContain("no longer needs your review");
});
