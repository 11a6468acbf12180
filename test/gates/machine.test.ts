import fc from "fast-check";
import { expect, test } from "vitest";
import { configure } from "../../src/team/configure.ts";
import { eventBody } from "../../src/team/events.ts";
import { landingQueue } from "../../src/team/landing/lookup.ts";
import { land, sendBack } from "../../src/team/landing/rules.ts";
import { Refusal } from "../../src/team/refusal.ts";
import { decideRequest } from "../../src/team/requests/decide.ts";
import { authenticate } from "../../src/team/roster/lookup.ts";
import { join, leave } from "../../src/team/roster/rules.ts";
import { restoreState, saveState } from "../../src/team/state.ts";
import { checkFor } from "../../src/team/tasks/check.ts";
import { completable, completeTask } from "../../src/team/tasks/complete.ts";
import { createTasks } from "../../src/team/tasks/create.ts";
import { prerequisitesFirst } from "../../src/team/tasks/graph.ts";
import { submitPlan } from "../../src/team/tasks/plans.ts";
import { verifyTask } from "../../src/team/tasks/reviews.ts";
import { claimNext, claimTask } from "../../src/team/tasks/start.ts";
import { isActive, isTaskEvent, isWaiting } from "../../src/team/tasks/task.ts";
import { updateTask } from "../../src/team/tasks/update.ts";
import { MemoryTeam, replay } from "../support/rules.ts";

const PROFILES = { ann: {}, bob: {}, pia: { plan_first: true }, pat: { human: true } };
const teammate = fc.constantFrom(...Object.keys(PROFILES));
const anyone = fc.constantFrom("lead", "user", ...Object.keys(PROFILES));
const id = fc.constantFrom("a", "b", "c", "d");
const maybe = (arbitrary) => fc.oneof(fc.constant(undefined), arbitrary);
const rarely = (arbitrary) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const ids = fc.array(id, { maxLength: 2 });
const reviewers = fc.subarray(["bob", "lead:challenger", "pat:inspector"], { maxLength: 2 });
const spec = fc.record({
  task_id: id,
  title: fc.constant("Task"),
  depends_on: rarely(ids),
  depended_by: rarely(ids),
  assignee: maybe(anyone),
  reviewers: maybe(reviewers),
});
const action = fc.constantFrom("release", "reopen", "cancel", "delete");

/** A random actor is nearly always refused, so most commands come from whoever the state suggests. */
const command = (weight, kind, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), by: rarely(anyone), id, pick: fc.nat(9), ...fields }),
});
const commands = fc.array(
  fc.oneof(
    command(4, "create", { specs: fc.array(spec, { minLength: 1, maxLength: 2 }) }),
    command(4, "claim"),
    command(1, "next"),
    command(6, "complete", { isChecked: fc.boolean() }),
    command(2, "land", { isHappy: fc.boolean() }),
    command(3, "plan"),
    command(3, "decide", { approved: fc.boolean() }),
    command(7, "vote", { isHappy: fc.boolean() }),
    command(3, "update", { change: fc.record({ action }) }),
    command(2, "update", { change: fc.record({ assignee: anyone }) }),
    command(2, "update", {
      change: fc.record({
        action: rarely(action),
        assignee: rarely(anyone),
        title: maybe(fc.constantFrom("New", "Newer")),
        depends_on: maybe(ids),
      }),
    }),
    command(1, "leave", { name: teammate }),
    command(2, "join", { name: teammate }),
    command(1, "configure", {
      settings: fc.record({
        dispatch_mode: fc.constantFrom("autonomous", "scheduled"),
        check_command: fc.constantFrom("", "make"),
      }),
    }),
  ),
  { minLength: 30, maxLength: 90 },
);

/** Who runs a command, and its rule. */
function interpret(state, step) {
  const among = (list) => list[step.pick % list.length];
  const inState = (status) =>
    among(state.board.all().filter((task) => task.status === status)) ?? state.board.get(step.id);
  const task = inState({ claim: "pending", complete: "in_progress", plan: "planning", vote: "in_review" }[step.kind]);
  const task_id = task?.id ?? step.id;
  const holder = task?.assignee ?? among(Object.keys(PROFILES));
  const voter = task?.escalated ? undefined : among(task?.reviewers ?? []);
  const decision = (voter?.role === "inspector" ? ["0.5", "0.9"] : ["fail", "pass"])[Number(step.isHappy)];
  const evidence = (draft, me) => (step.isChecked ? checkFor(draft.state, completable(draft, me, task_id)) : undefined);
  // Ann's work is a commit, as that of a teammate with a worktree is.
  const commits = { repository: "r", base: "a".repeat(40), commit: "b".repeat(40) };
  const change = (me) => (me.name === "ann" ? { task_id, member: me.name, ...commits } : undefined);
  const [first] = landingQueue(state);
  return {
    land: ["user", (draft) => first && (step.isHappy ? land(draft, { change: first }) : sendBack(draft, first, "Red"))],
    create: ["lead", (draft, me) => createTasks(draft, me, step.specs)],
    claim: [holder, (draft, me) => claimTask(draft, me, task_id)],
    next: [holder, claimNext],
    complete: [
      holder,
      (draft, me) =>
        completeTask(draft, me, task_id, { note: "Done", passed: evidence(draft, me), change: change(me) }),
    ],
    plan: [holder, (draft, me) => submitPlan(draft, me, task_id, "Plan")],
    decide: [
      "lead",
      (draft, me) => decideRequest(draft, me, among([...state.requests.keys()]) ?? "req-1", step.approved, ""),
    ],
    vote: [voter?.name ?? "user", (draft, me) => verifyTask(draft, me, task_id, decision, "Because")],
    update: [among(["lead", holder]), (draft, me) => updateTask(draft, me, { task_id, ...step.change })],
    leave: ["user", (draft) => leave(draft, step.name)],
    join: ["user", (draft) => join(draft, step.name, PROFILES[step.name])],
    configure: ["user", (draft) => configure(draft, step.settings)],
  }[step.kind];
}

function newTeam() {
  const team = new MemoryTeam();
  team.write("user", (draft) => {
    configure(draft, { max_review_rounds: 2, max_tasks: 3 });
    for (const [name, profile] of Object.entries(PROFILES)) join(draft, name, profile);
  });
  return team;
}

/** Runs one command. A refusal must leave no trace, and nothing else may be thrown. */
function perform(team, step) {
  const [usual, rule] = interpret(team.state, step);
  const name = step.by ?? usual;
  const before = JSON.stringify(saveState(team.state));
  try {
    team.write(name, (draft, { scope }) => rule(draft, authenticate(draft.state, { name, scope })));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    expect(JSON.stringify(saveState(team.state))).toBe(before);
  }
}

function checkState({ board, members, requests, settings, stalls }) {
  expect(board.size).toBeLessThanOrEqual(settings.max_tasks);
  expect(stalls.completed).toBe(
    board.size === 0 && (stalls.completed || board.finished.completed + board.finished.cancelled > 0),
  );
  prerequisitesFirst(
    board.all().map((task) => task.id),
    (each) => board.get(each)?.depends_on ?? [],
  );
  for (const task of board.all()) {
    const holder = members.get(task.assignee);
    if (isWaiting(task)) expect(task.status === "blocked").toBe(task.depends_on.some((each) => board.get(each)));
    else expect(holder).toBeDefined();
    if (holder?.left) expect(["in_review", "landing"]).toContain(task.status);
    expect(task.reviewers.map(({ name }) => name)).not.toContain(task.assignee);
    const plans = [...requests.values()].filter(({ task_id }) => task_id === task.id);
    expect(plans.length).toBe(task.status === "planning" && task.plan ? 1 : 0);
    if (task.status !== "in_review") expect(task.escalated).toBe(false);
    else if (!task.escalated) {
      const silent = task.reviewers.filter(({ name }) => !task.votes.some(({ reviewer }) => reviewer === name));
      expect(silent.length > 0 && silent.every(({ name }) => !members.get(name).left), "a stranded review").toBe(true);
    }
  }
  for (const { name, human } of members.values()) {
    const held = board.all().filter((task) => isActive(task) && task.assignee === name);
    expect(held.length).toBeLessThanOrEqual(1);
    const isHandedWork = settings.dispatch_mode === "scheduled" || (human && name !== "user");
    if (isHandedWork && held.length === 0) expect([...board.reservedFor(name)]).toEqual([]);
  }
}

const MOVES = {
  new: ["pending", "blocked"],
  pending: ["pending", "blocked", "planning", "in_progress", "gone"],
  blocked: ["pending", "blocked", "gone"],
  planning: ["planning", "in_progress", "pending", "blocked", "gone"],
  in_progress: ["in_progress", "planning", "in_review", "landing", "pending", "blocked", "gone"],
  in_review: ["in_review", "landing", "in_progress", "pending", "blocked", "gone"],
  landing: ["in_progress", "pending", "blocked", "gone"],
};

/** Judges one event by the task before and after it, apart from the rules that wrote it. */
function checkEvent(state, event, step) {
  const before = state.board.get(event.task_id);
  const { members, settings } = state;
  const [actor, holder] = [members.get(event.actor), members.get(before?.assignee)];
  replay([event], state);
  if (!isTaskEvent(event) || (!before && event.type === "task.deleted")) return;
  const after = state.board.get(event.task_id);
  expect(MOVES[before?.status ?? "new"]).toContain(after?.status ?? "gone");
  if (!before) return;
  if (after) expect(after.revision).toBe(before.revision + 1);

  const isNewWork =
    after?.status === "in_progress" &&
    (isWaiting(before) || before.status === "planning" || before.assignee !== after.assignee);
  if (isNewWork && members.get(after.assignee).planFirst) {
    expect([event.type, actor.scope, actor.name === after.assignee]).toEqual(["task.plan_decided", "operator", false]);
  }
  const isAccepted = event.type === "task.accepted" || (event.type === "task.completed" && before.status !== "landing");
  const isHandedIn = before.status === "in_progress" && (isAccepted || event.type === "task.submitted");
  if (event.type === "task.completed") expect(before.status === "landing").toBe(before.assignee === "ann");
  if (isHandedIn) expect([actor.name, step.isChecked || !settings.check_command]).toEqual([before.assignee, true]);
  if (isAccepted) {
    expect(before.status).toBe(before.reviewers.length > 0 ? "in_review" : "in_progress");
    const approvals = before.votes.filter(({ decision }) => decision === "pass" || decision >= 0.85);
    const isRuling = before.escalated && actor.scope === "operator" && (actor !== holder || actor.name === "user");
    if (!isRuling) expect(approvals.length).toBe(before.reviewers.length);
  }
  if (!after && event.type !== "task.completed" && (before.reviewers.length > 0 || holder?.planFirst)) {
    expect(actor.scope).toBe("operator");
  }
  if (step.kind === "update" && holder?.human && !holder.left && isActive(before)) expect(actor.human).toBe(true);
}

test("no sequence of commands breaks the task rules", () => {
  const seen = new Set();
  fc.assert(
    fc.property(commands, (steps) => {
      const team = newTeam();
      const shadow = replay(team.events);
      for (const step of steps) {
        perform(team, step);
        for (const event of team.events.slice(shadow.seq)) {
          checkEvent(shadow, event, step);
          seen.add(event.type);
        }
        checkState(team.state);
      }
    }),
    { seed: 4, numRuns: 400 },
  );
  const taskEvents = eventBody.options.map(({ shape }) => shape.type.value).filter((type) => type.startsWith("task."));
  expect(taskEvents.filter((type) => !seen.has(type))).toEqual([]);
});

test("a snapshot at any point plus the tail equals a replay from nothing, and every event fits the stored format", () => {
  const copy = (state) => JSON.parse(JSON.stringify(saveState(state)));
  const indexes = ({ board, members }) =>
    [...members.keys()].map((name) => [
      board.activeOf(name),
      [...board.queue.oldestFirst()].sort(board.queue.compare),
      board.dependentsOf("a"),
    ]);
  fc.assert(
    fc.property(commands, fc.nat(), (steps, cut) => {
      const team = newTeam();
      for (const step of steps) perform(team, step);
      const at = cut % (team.events.length + 1);
      const restored = replay(team.events.slice(at), restoreState(copy(replay(team.events.slice(0, at)))));
      expect(copy(restored)).toEqual(copy(replay(team.events)));
      expect(copy(restored)).toEqual(copy(team.state));
      expect(indexes(restored)).toEqual(indexes(team.state));
      for (const { seq: _seq, time: _time, actor: _actor, ...body } of team.events) eventBody.parse(body);
    }),
    { seed: 5, numRuns: 200 },
  );
});
