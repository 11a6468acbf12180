import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { activityOf } from "../roster/activity.ts";
import { SYSTEM } from "../roster/state.ts";
import { isFree } from "../tasks/guards.ts";
import { claimable } from "../tasks/start.ts";
import { listOf } from "../text.ts";
import { ofRun } from "./orders.ts";
import { type Launched, launchedMembers } from "./state.ts";

/** A brief is given once, so what changes in it follows as quiet mail. */
function announceChanges(draft: Draft, members: readonly Launched[]): void {
  const { events, words } = draft;
  const changed = (type: "member.joined" | "member.left"): string[] =>
    events.flatMap((event) => (event.type === type ? event.member : []));
  const [joined, left] = [changed("member.joined"), changed("member.left")];
  const isDispatchChanged = events.some(
    (event) => event.type === "team.configured" && "dispatch_mode" in event.settings,
  );
  const news = [
    words.rosterChanged(listOf(joined), listOf(left)),
    isDispatchChanged && words.dispatchChanged(draft.state.settings.dispatch_mode === "scheduled"),
  ].filter(Boolean);
  if (news.length === 0) return;
  const briefed = members.filter(({ name, run }) => run.phase !== "failed" && !run.bridged && !joined.includes(name));
  const names = briefed.filter(({ run }) => run.tree || run.hasStarted).map(({ name }) => name);
  notify(draft, names, { kind: "team-changed", content: news.join(" "), quiet: true });
}

/** Wakes one idle member for each ready task. One that lets an offer pass is left alone until the board moves. */
function offerWork(draft: Draft, members: readonly Launched[]): void {
  const { state } = draft;
  const able = members.filter(({ run }) => run.hasStarted && !run.bridged);
  const busy = able.filter((member) => ["busy", "asking"].includes(activityOf(state, member)));
  const spokenFor = new Set(busy.map(({ run }) => run.offers.tasks[0]));
  const idle = able.filter(
    (member) => activityOf(state, member) === "idle" && member.run.offers.seq <= state.runtime.progress,
  );
  // A running process answers sooner than one that must be resumed.
  for (const member of idle.toSorted((a, b) => Number(!a.run.tree) - Number(!b.run.tree))) {
    if (!isFree(state, member.name)) continue;
    for (const task of claimable(state, member)) {
      if (spokenFor.has(task.id) || member.run.offers.tasks.includes(task.id)) continue;
      spokenFor.add(task.id);
      draft.emit({ type: "run.offered", ...ofRun(member), task_id: task.id }, SYSTEM);
      const content = draft.words.taskReady(task);
      draft.emit({ type: "notice.sent", to: [member.name], kind: "task-ready", task_id: task.id, content }, SYSTEM);
      break;
    }
  }
}

export function settleRuns(draft: Draft): void {
  const members = launchedMembers(draft.state);
  if (members.length === 0) return;
  const mayFreeWork = draft.events.some(({ type }) => /^(task|run|team)\.|^turn\.ended$/.test(type));
  announceChanges(draft, members);
  if (mayFreeWork) offerWork(draft, members);
}
