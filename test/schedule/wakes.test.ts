import { expect, test } from "vitest";
import { View } from "../../src/team/draft.ts";
import { MailPage } from "../../src/team/mail/page.ts";
import { isMail } from "../../src/team/mail/state.ts";
import { Refusal } from "../../src/team/refusal.ts";
import { renewConversation } from "../../src/team/runs/hand-over.ts";
import { failLaunch } from "../../src/team/runs/lifecycle.ts";
import { ofRun } from "../../src/team/runs/orders.ts";
import { dueHandOver } from "../../src/team/runs/status.ts";
import { offeredTo } from "../../src/team/schedule/offers.ts";
import { idleSeconds } from "../../src/team/schedule/workers.ts";
import { requestReview, verifyTask } from "../../src/team/tasks/reviews.ts";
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

test("a worker in mid-turn is kept a task to take in its own call, and is handed it if the turn ends first", () => {
  const team = withWorkers(["claude"], 2);
  team.post({ a: {}, b: { depends_on: ["a"] }, c: { depends_on: ["b"] } });
  team.beginTurn("claude-1");
  team.complete("a");
  expect(team.holders()).toEqual({});
  expect(team.claim("claude-1")).toBe("b");
  team.complete("b");
  team.endTurn("claude-1");
  expect(team.holders()).toEqual({ c: "claude-1" });
  expect(team.wakes("claude-1").map(({ task_id }) => task_id)).toEqual(["a", "c"]);
});

test("a worker whose context has grown takes its next task in a new conversation", () => {
  const team = withWorkers(["claude"], 1);
  const due = () => dueHandOver(team.state, team.state.members.get("claude-1"));
  team.post({ a: {}, b: {} });
  team.beginTurn("claude-1");
  team.supervise("claude-1", (draft, member) =>
    draft.emit({ type: "turn.activity", ...ofRun(member), activity: "Edit", context_tokens: 100_000 }),
  );
  team.endTurn("claude-1", "A question");
  expect(due()).toBeUndefined();
  team.beginTurn("claude-1");
  team.complete("a");
  expect(team.claim("claude-1")).toBeUndefined();
  team.endTurn("claude-1");
  expect(team.holders()).toEqual({ b: "claude-1" });
  team.supervise("claude-1", (draft, member) => renewConversation(draft, member, due()));
  expect(team.state.members.get("claude-1").run).toMatchObject({ conversation: undefined, renewal: undefined });
  expect(due()).toBeUndefined();
});

function pageFor(team, name, isBacklogLong = false) {
  const view = new View(team.state, 0, new Map());
  const page = new MailPage({ after: 0, offset: 0 }, 9_000);
  for (const event of team.events) if (isMail(event) && event.to.includes(name)) page.add(view, event, isBacklogLong);
  return page.contents(view);
}

test("the lead reads completions as one digest, and the end as itself however long the backlog", () => {
  const team = new ScheduledTeam(["ann"]);
  team.post({ a: {}, b: {}, c: {} });
  for (const _ of "abc") team.complete(team.claim("ann"));
  const end = { task_id: "c", content: expect.stringContaining("All tasks are finished") };
  expect(pageFor(team, "lead")).toMatchObject([
    { kind: "digest", content: 'ann completed a "a". Done\nann completed b "b". Done' },
    end,
  ]);
  expect(pageFor(team, "lead", true)).toMatchObject([end, { kind: "overtaken" }]);
});

test("a member is not told to take a task that it has taken, nor woken by the end of one that it had not begun", () => {
  const team = new ScheduledTeam(["ann"]);
  team.post({ a: { assignee: "ann" }, b: { assignee: "ann", depends_on: ["a"] } });
  team.claim("ann");
  expect(JSON.stringify(pageFor(team, "ann"))).not.toContain("claim_task");
  team.write("lead", (draft, me) => updateTask(draft, me, { task_id: "a", title: "Better" }));
  team.write("lead", (draft, me) => updateTask(draft, me, { task_id: "b", action: "cancel" }));
  expect(team.wakes("ann")).toMatchObject([{ kind: "task-assigned", task_id: "a" }]);
});

test("a worker that stops on its second task is reported, and one with nothing to do is not", () => {
  const team = withWorkers(["claude"], 1);
  team.seat("lead");
  team.post({ a: {}, b: {} });
  team.beginTurn("claude-1");
  team.complete("a");
  team.claim("claude-1");
  team.endTurn("claude-1", "The test needs a database");
  team.complete("b");
  for (const text of ["Done", "Nothing to do"]) {
    team.beginTurn("claude-1");
    team.endTurn("claude-1", text);
  }
  expect(team.events.filter(({ type }) => type === "message.sent")).toMatchObject([
    { to: ["lead"], content: expect.stringContaining("needs a database") },
  ]);
});

test("an idle author is not woken to hear that its review passed", () => {
  const team = new ScheduledTeam(["bob"]);
  team.spawn("ann");
  team.post({ a: { reviewers: ["bob"] } });
  team.beginTurn("ann");
  submit(team, team.claim("ann"));
  team.endTurn("ann");
  team.write("bob", (draft, me) => verifyTask(draft, me, "a", "pass", ""));
  expect(team.wakes("ann").map(({ kind }) => kind)).toEqual(["task-ready"]);
});
