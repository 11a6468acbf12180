import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { activityOf } from "../roster/activity.ts";
import { isTeammate, presentMembers } from "../roster/lookup.ts";
import { OTHER_VENDOR } from "../roster/rules.ts";
import type { Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { changeTask } from "../tasks/lookup.ts";
import { escalate } from "../tasks/reviews.ts";
import { announceAssignment } from "../tasks/start.ts";
import { awaitsVotes, isWaiting, reviews, silentReviewers, type Task } from "../tasks/task.ts";
import { listOf } from "../text.ts";
import { presetOf, vendorOf } from "./takers.ts";
import { launchable, launchWorker } from "./workers.ts";

function askForVote(draft: Draft, task: Task, member: string): void {
  const reviewer = silentReviewers(task).find(({ name }) => name === member);
  if (task.status !== "in_review" || !reviewer) return;
  const content = draft.words.reviewRequested(task, reviewer.role);
  notify(draft, [member], { kind: "task-review-request", task_id: task.id, content, toActor: true });
}

/** A graph may name a member before it joins. It then hears, on joining, of what waits for it. */
export function briefNewcomers(draft: Draft): void {
  for (const { member } of draft.events.filter((event) => event.type === "member.joined")) {
    if (draft.state.members.get(member)?.mailbox.last !== 0) continue;
    for (const task of draft.state.board.all()) {
      if (task.assignee === member && isWaiting(task)) announceAssignment(draft, task);
      askForVote(draft, task, member);
    }
  }
}

function workloadOf({ board }: TeamState, { name }: Member): number {
  return board.active().filter((task) => task.assignee === name || (awaitsVotes(task) && reviews(task, name))).length;
}

/** The least busy teammate whose vendor is not the author's, or else a new worker. */
function findOtherVendor(draft: Draft, task: Task): Member | undefined {
  const { state } = draft;
  const author = state.members.get(task.assignee ?? "");
  const isOther = (vendor: string | undefined): boolean => !!vendor && vendor !== (author && vendorOf(state, author));
  const isAble = (member: Member): boolean =>
    !member.run || (!member.run.bridged && ["idle", "busy", "asking"].includes(activityOf(state, member)));
  const [teammate] = presentMembers(state)
    .filter((each) => isTeammate(each) && isOther(vendorOf(state, each)) && isAble(each) && !reviews(task, each.name))
    .sort((a, b) => workloadOf(state, a) - workloadOf(state, b));
  if (teammate) return teammate;
  const launch = launchable(state).find(({ cli }) => isOther(presetOf(state, cli)));
  return launch && launchWorker(draft, launch, task);
}

function pickOtherVendor(draft: Draft, task: Task): Task {
  const picked = reviews(task, OTHER_VENDOR) && findOtherVendor(draft, task);
  if (!picked) return task;
  const reviewers = task.reviewers.map((each) => (each.name === OTHER_VENDOR ? { ...each, name: picked.name } : each));
  const edited = changeTask(draft, task, { type: "task.edited", changes: { reviewers } });
  askForVote(draft, edited, picked.name);
  return edited;
}

/** Finds the reviewers that a task asks for by vendor, and escalates a review that lacks one. */
export function staffReviews(draft: Draft): void {
  const { board, members } = draft.state;
  if (!draft.events.some(({ type }) => type.startsWith("task.") || type.startsWith("run."))) return;
  for (const waiting of board.active().filter(awaitsVotes)) {
    const task = pickOtherVendor(draft, waiting);
    const missing = silentReviewers(task).flatMap(({ name }) => (members.has(name) ? [] : name));
    if (missing.length > 0) escalate(draft, task, draft.words.reviewersMissing(listOf(missing)));
  }
}
