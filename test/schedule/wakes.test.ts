import { expect, test } from "vitest";
import { Refusal } from "../../src/team/refusal.ts";
import { failLaunch } from "../../src/team/runs/lifecycle.ts";
import { offeredTo } from "../../src/team/schedule/offers.ts";
import { idleSeconds } from "../../src/team/schedule/workers.ts";
import { requestReview } from "../../src/team/tasks/reviews.ts";
import { updateTask } from "../../src/team/tasks/update.ts";
import { ScheduledTeam } from "./team.ts";

const withWorkers = (kinds, max, settings = {}) => new ScheduledTeam([], { workers: { kinds, max }, ...settings });
const submit = (team, id) =>
  team.write(team.holders()[id], (draft) => requestReview(draft, draft.state.board.get(id), "Done"));

test("workers are launched as the graph widens, are used again, and stop when nothing is left for them", () => {
  const team = withWorkers(["claude", "codex"], 3);
  team.seat("lead");
  const after = { depends_on: ["root"] };
  team.post({ root: {}, a: after, b: after, c: after, d: { ...after, cli: "codex", priority: -1 } });
  expect(team.holders()).toEqual({ root: "claude-1" });
  team.complete("root");
  expect(team.holders()).toEqual({ a: "claude-1", b: "codex-1", c: "claude-2" });
  expect(offeredTo(team.state, team.state.members.get("lead"))).toEqual([]);
  expect(idleSeconds(team.state, "claude-1")).toBe(600);
  team.complete("a");
  expect(team.holders()).toEqual({ b: "codex-1", c: "claude-2", d: "codex-2" });
  expect(idleSeconds(team.state, "claude-1")).toBe(0);
  for (const id of ["b", "c", "d"]) team.complete(id);
  expect(team.wakes("lead")).toMatchObject([{ task_id: "d", content: expect.stringContaining("All tasks") }]);
});

test("max_members and budgets bind workers", () => {
  const crowded = withWorkers(["claude"], 4, { max_members: 2 });
  crowded.post({ a: {}, b: {}, c: {} });
  expect(Object.keys(crowded.holders())).toEqual(["a", "b"]);

  for (const budget of ["member_budget_tokens", "team_budget_tokens"]) {
    const team = withWorkers(["claude", "codex"], 1, { [budget]: 10 });
    team.post({ a: {} });
    team.beginTurn("claude-1");
    team.complete("a");
    team.endTurn("claude-1", "", 10);
    team.post({ b: {} });
    expect(team.holders()).toEqual({});
  }
});

test("a kind that does not start is reported once, and its task goes to another", () => {
  const team = withWorkers(["claude", "codex"], 1);
  team.post({ a: {} });
  team.supervise("claude-1", (draft, member) =>
    failLaunch(draft, member, new Refusal("SPAWN_FAILED", "No claude.", "")),
  );
  expect(team.holders()).toEqual({ a: "codex-1" });
  expect(team.wakes("user")).toMatchObject([
    { content: expect.stringContaining("claude worker did not start: No claude") },
  ]);
});

test("a review by another vendor launches one, and escalates where there is none", () => {
  const team = withWorkers(["claude", "codex"], 2);
  team.post({ a: { reviewers: ["other-vendor:challenger"] } });
  submit(team, "a");
  expect(team.state.board.get("a").reviewers).toEqual([{ name: "codex-1", role: "challenger" }]);
  expect(team.wakes("codex-1")).toMatchObject([{ kind: "task-review-request" }]);

  const alone = withWorkers(["claude"], 2);
  alone.post({ a: { reviewers: ["other-vendor"] } });
  submit(alone, "a");
  expect(alone.wakes("lead")).toMatchObject([{ kind: "review-escalated" }]);
});

test("a graph may name members who are spawned next, but not misspell one", () => {
  const team = new ScheduledTeam(["alice"]);
  expect(() => team.post({ a: { assignee: "alise" } })).toThrow('Did you mean "alice"');
  team.post({ a: { assignee: "builder" }, b: { assignee: "alice" } });
  team.write("lead", (draft, me) => updateTask(draft, me, { task_id: "b", reviewers: ["checker"] }));
  team.claim("alice");
  submit(team, "b");
  team.spawn("builder");
  team.spawn("checker");
  expect(team.wakes("builder")[0]).toMatchObject({ kind: "task-assigned", task_id: "a" });
  expect(team.wakes("checker")).toMatchObject([{ kind: "task-review-request", task_id: "b" }]);
});

test("teammates that have passed over the ready tasks are not woken by an edit to a title", () => {
  const team = new ScheduledTeam();
  const names = ["ann", "bob"];
  for (const name of names) team.spawn(name);
  team.post({ a: {}, b: {}, c: {} });
  for (const name of names) team.beginTurn(name);
  for (const name of names) team.endTurn(name);
  team.write("lead", (draft, me) => updateTask(draft, me, { task_id: "c", title: "Better" }));
  expect(names.map((name) => team.wakes(name).length)).toEqual([1, 1]);
});

test("the lead is woken by a completion only when it frees a task that no teammate will take", () => {
  const team = new ScheduledTeam();
  team.seat("lead");
  team.spawn("ann");
  team.post({ a: {}, b: { depends_on: ["a"] }, c: { depends_on: ["b"], cli: "codex" } });
  for (const id of ["a", "b"]) team.complete(team.claim("ann") && id);
  expect(team.wakes("lead")).toMatchObject([{ task_id: "b" }]);
  expect(offeredTo(team.state, team.state.members.get("lead"))).toMatchObject([{ id: "c" }]);
  expect(team.wakes("user")).toEqual([]);
});

test("with no lead, what a teammate tells it goes to the person", () => {
  const team = withWorkers(["claude"], 1);
  team.post({ a: {} });
  team.beginTurn("claude-1");
  team.endTurn("claude-1", "The test needs a database");
  expect(team.wakes("user")).toMatchObject([{ content: expect.stringMatching(/claude-1 wrote.*needs a database/s) }]);
});
