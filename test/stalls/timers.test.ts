import { expect, test } from "vitest";
import { markDelivered, sendMessage } from "../../src/team/mail/rules.ts";
import { lockName } from "../../src/team/roster/presence.ts";
import { SYSTEM } from "../../src/team/roster/state.ts";
import { whyStuck } from "../../src/team/stalls/ending.ts";
import { completeTask } from "../../src/team/tasks/complete.ts";
import { submitPlan } from "../../src/team/tasks/plans.ts";
import { verifyTask } from "../../src/team/tasks/reviews.ts";
import { claimTask } from "../../src/team/tasks/start.ts";
import { WatchedTeam } from "./watched-team.ts";

function holding(profile = {}, task = {}) {
  const team = new WatchedTeam({ alice: profile, bob: {}, cat: {} });
  team.create({ task_id: "api", ...task });
  team.write("alice", (draft, me) => claimTask(draft, me, "api"));
  return team;
}

test("an idle holder gets three nudges ten minutes apart, and the lead one report", () => {
  const team = holding().waiting("alice");
  expect(team.pass(590)).toEqual([]);
  expect(team.pass(20)).toEqual(["nudge to alice"]);
  expect(team.pass(620)).toEqual(["nudge to alice"]);
  expect(team.pass(10_000)).toEqual(["nudge to alice", "task-stalled to lead"]);
});

test("only watched idleness counts: not work, not the task's age, not a date that jumps", () => {
  const team = holding();
  team.held.add(lockName.seat("alice"));
  expect(team.pass(5_000)).toEqual([]);
  expect(team.waiting("alice").pass(300)).toEqual([]);
  team.now += 86_400_000;
  expect(team.pass(100)).toEqual([]);
  team.now -= 2 * 86_400_000;
  expect(team.pass(210)).toEqual(["nudge to alice"]);
});

test("a word from the holder starts its time again", () => {
  const team = holding().waiting("alice");
  team.pass(500);
  team.write("alice", (draft) => sendMessage(draft, { to: "lead", content: "Nearly there" }));
  expect(team.pass(590)).toEqual([]);
});

test("people are not nudged, nor an author who waits for an answer", () => {
  expect(holding({ human: true }).waiting("alice").pass(5_000)).toEqual([]);
  const team = holding({ plan_first: true }).waiting("alice");
  team.write("alice", (draft, me) => submitPlan(draft, me, "api", "A plan"));
  expect(team.pass(5_000)).toEqual([]);
});

test("a launched member is timed between turns, and not while it works or is stopped", () => {
  const team = holding().launch("alice");
  team.startTurn("alice");
  expect(team.pass(5_000)).toEqual([]);
  team.endTurn("alice");
  expect(team.pass(300)).toEqual([]);
  team.write("user", (draft) => draft.emit({ type: "team.stopped" }));
  expect(team.pass(5_000)).toEqual([]);
  expect(whyStuck(team.state, team.held, "user")).toContain("api waits for alice");

  team.write("user", (draft) => sendMessage(draft, { to: "lead", content: "Go on" }));
  expect(whyStuck(team.state, team.held, "user")).toBeUndefined();
  expect(team.pass(290)).toEqual([]);
  expect(team.pass(5_000).slice(2)).toEqual(["nudge to alice", "task-stalled to lead", "for-lead to user"]);
  expect(whyStuck(team.state, team.held, "user")).toBe("api waits for alice (idle)");
});

test("unclaimed work goes to an idle lead only while a teammate is idle too, and at last to the person", () => {
  const team = new WatchedTeam({ alice: {} }).waiting("lead");
  team.create({ task_id: "api" });
  expect(team.pass(5_000)).toEqual([]);
  expect(team.waiting("alice").pass(5_000)).toEqual([...Array(3).fill("nudge to lead"), "task-stalled to user"]);
});

test("silent reviewers are reminded, the lead is told once, and a late vote still settles it", () => {
  const team = holding({}, { reviewers: ["bob", "cat", "user"] }).waiting("alice");
  const vote = (name) => team.write(name, (draft, me) => verifyTask(draft, me, "api", "pass", ""));
  team.write("alice", (draft, me) => completeTask(draft, me, "api", { note: "" }));
  expect(team.pass(300)).toEqual([]);
  vote("bob");
  expect(team.pass(320)).toEqual(["nudge to cat"]);
  expect(team.pass(1_170)).toEqual(["nudge to cat"]);
  expect(team.pass(10_000)).toEqual(["review-escalated to lead"]);
  expect(team.events.findLast(({ kind }) => kind === "review-escalated").content).toContain(
    "Voted: bob (pass). Silent: cat, user.",
  );
  vote("cat");
  expect(vote("user").task.status).toBe("completed");
});

test("a review's time stands still while nothing runs its reviewer", () => {
  const team = holding({}, { reviewers: ["bob"] }).launch("bob");
  team.write("alice", (draft, me) => completeTask(draft, me, "api", { note: "" }));
  team.held.clear();
  expect(team.pass(10_000)).toEqual([]);
});

test("the team completes when its last launched member settles, and is idle once per quiet spell", () => {
  const team = holding().launch("alice");
  const endings = () => team.events.map(({ type }) => type).filter((type) => /team\.(idle|completed)/.test(type));
  team.startTurn("alice");
  team.write("alice", (draft, me) => completeTask(draft, me, "api", { note: "" }));
  team.pass(60);
  expect(endings()).toEqual([]);
  team.endTurn("alice");
  expect(endings()).toEqual(["team.completed"]);
  team.pass(600);
  team.write(SYSTEM, (draft) => markDelivered(draft, "lead", { after: draft.state.seq, offset: 0 }));
  expect(endings()).toEqual(["team.completed", "team.idle"]);

  team.startTurn("alice");
  team.endTurn("alice");
  team.pass(600);
  expect(endings()).toEqual(["team.completed", "team.idle", "team.idle"]);
});
