import * as z from "zod";
import { publicEvent } from "../../team/describe.ts";
import type { View } from "../../team/draft.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Change } from "../../team/landing/state.ts";
import type { Identity } from "../../team/roster/lookup.ts";
import { subject } from "../../team/subjects.ts";
import { knownTask, recallTasks } from "../../team/tasks/lookup.ts";
import { isTaskEvent, type TaskEvent, type Vote } from "../../team/tasks/task.ts";
import { unique } from "../../team/text.ts";
import { detailOf, type TaskDetail } from "../task-text.ts";
import { type Card, cardOf } from "./frame.ts";
import { lookAt } from "./past-states.ts";
import { defineQuery, position } from "./query.ts";

/** Who brought the task to one revision, and how. */
export interface Revision {
  by: string;
  type: TaskEvent["type"];
  /** For an edit, the fields that it changed. */
  fields: string[];
}

/** One hand-in, and what came of it. Work from a worktree has a commit. */
export interface Round extends Partial<Pick<Change, "commit" | "check" | "insisted">> {
  /** The hand-in's event. */
  seq: number;
  note: string;
  votes: Vote[];
  /** Why it was sent back, if it was. */
  feedback?: string;
  /** It was the landing queue that sent it back, for a conflict or a failed check. */
  didNotLand?: boolean;
  /** The check failed once as it landed, and then passed. */
  flaky?: boolean;
}

/** All that the page shows of one task. */
export interface TaskFile {
  task: TaskDetail;
  card: Card;
  dependents: Card[];
  /** Revision 1 comes first. */
  revisions: Revision[];
  rounds: Round[];
  /** A review that fails in this round is escalated, and does not go back to the author. */
  isLastRound: boolean;
  /** Part of the log, so empty for anyone but an operator. */
  history: TeamEvent[];
}

export function roundsOf(view: View, id: string): Round[] {
  const rounds: Round[] = [];
  let previous: TeamEvent["type"] | undefined;
  for (const event of view.history(subject.task(id))) {
    const round = rounds.at(-1);
    const fresh = { seq: event.seq, note: "", votes: [] };
    if (event.type === "change.handed_in") {
      rounds.push({ ...fresh, commit: event.commit, check: event.check, insisted: event.insisted });
    } else if (event.type === "task.submitted" && previous !== "change.handed_in") {
      rounds.push({ ...fresh, note: event.note });
    } else if (round && (event.type === "task.submitted" || event.type === "task.accepted")) round.note = event.note;
    else if (round && event.type === "task.voted") round.votes.push(event.vote);
    else if (round && event.type === "change.landed") round.flaky = event.flaky;
    else if (round && event.type === "task.returned") {
      round.feedback = event.feedback;
      round.didNotLand = previous === "task.accepted";
    }
    previous = event.type;
  }
  return rounds;
}

function dependentsOf(view: View, id: string): Card[] {
  const finished = view.history(subject.neededBy(id)).filter(isTaskEvent);
  const ids = unique([
    ...finished.map(({ task_id }) => task_id),
    ...view.state.board.dependentsOf(id).map((task) => task.id),
  ]);
  recallTasks(view, ids);
  return ids
    .map((each) => knownTask(view, each))
    .filter(({ status, depends_on }) => status !== "deleted" && depends_on.includes(id))
    .map(cardOf);
}

function taskFile(view: View, me: Identity, id: string): TaskFile {
  const task = knownTask(view, id);
  const events = view.history(subject.task(id));
  return {
    task: detailOf(view, task),
    card: cardOf(task),
    dependents: dependentsOf(view, id),
    revisions: events.filter(isTaskEvent).map((event) => ({
      by: event.actor,
      type: event.type,
      fields: event.type === "task.edited" ? Object.keys(event.changes) : [],
    })),
    rounds: roundsOf(view, id),
    isLastRound: task.review_round >= view.state.settings.max_review_rounds,
    history: me.scope === "operator" ? events.map(publicEvent) : [],
  };
}

export const showTask = defineQuery({
  name: "show_task",
  description: "One task, with its revisions, its rounds of review and its history.",
  input: z.strictObject({ id: z.string(), at: position.optional() }),
  scope: "member",
  run: async ({ session }, { id, at }) => (await lookAt(session, at))((view) => taskFile(view, session.identity, id)),
});
