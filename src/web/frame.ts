import { publicEvent } from "../team/describe.ts";
import type { View } from "../team/draft.ts";
import type { TeamEvent } from "../team/events.ts";
import type { MailEvent } from "../team/mail/state.ts";
import type { Request } from "../team/requests/state.ts";
import type { Member } from "../team/roster/state.ts";
import type { Usage } from "../team/runs/state.ts";
import { supervisorLock } from "../team/runs/status.ts";
import { subject } from "../team/subjects.ts";
import { knownTask } from "../team/tasks/lookup.ts";
import { scopeWarnings } from "../team/tasks/scopes.ts";
import { awaitsVotes, silentReviewers, type Task } from "../team/tasks/task.ts";
import type { Workflows } from "../team/workflows/state.ts";
import { type MemberView, memberView } from "../tools/list-members.ts";
import { detailOf, type TaskDetail } from "../tools/task-text.ts";
import { everyTask } from "../tools/view-task.ts";

/** As much of a task as the columns and the graph show. */
export interface Card
  extends Pick<
    Task,
    "id" | "title" | "status" | "assignee" | "depends_on" | "escalated" | "created_seq" | "updated_at"
  > {
  /** Reviewers whose vote it waits for. */
  awaits: string[];
}

/** What the page shows as of one event, apart from the tasks. */
export interface Overview {
  team: string;
  seq: number;
  me: Pick<Member, "name" | "scope" | "human">;
  members: MemberView[];
  usage: Usage;
  requests: Request[];
  /** The viewer's oldest unread mail. */
  inbox: MailEvent[];
  /** Tasks under way that may write the same files as another. */
  overlapping: string[];
  workflows: Workflows;
}

export interface Frame extends Overview {
  /** In a live stream, only those that changed since the frame before. */
  tasks: Card[];
  /** In a replay, when its last event happened. */
  time?: string;
}

export function cardOf(task: Task): Card {
  const { id, title, status, assignee, depends_on, escalated, created_seq, updated_at } = task;
  const awaits = awaitsVotes(task) ? silentReviewers(task).map(({ name }) => name) : [];
  return { id, title, status, assignee, depends_on, escalated, created_seq, updated_at, awaits };
}

export function overviewOf(
  team: string,
  { state }: View,
  me: Member,
): Omit<Overview, "members" | "inbox" | "workflows"> {
  const { name, scope, human } = me;
  const scoped = state.board.active().filter((task) => task.write_scopes.length > 0);
  return {
    team,
    seq: state.seq,
    me: { name, scope, human },
    usage: state.runtime.usage,
    requests: [...state.requests.values()].filter(({ member }) => scope === "operator" || member === name),
    overlapping: scoped.filter((task) => scopeWarnings(state.board, task, scoped).length > 0).map(({ id }) => id),
  };
}

export function pastFrame(team: string, view: View, me: Member): Frame {
  const roster = [...view.state.members.values()];
  // FileLocks leave no record. Taking each supervisor as alive shows what a launched member's events said of it.
  const held = new Set(roster.flatMap(({ run }) => (run ? supervisorLock(run) : [])));
  return {
    ...overviewOf(team, view, me),
    members: roster.map((member) => memberView(view.state, me, member, held)),
    inbox: [],
    workflows: view.state.workflows,
    tasks: everyTask(view).map(cardOf),
    time: new Date(view.now).toISOString(),
  };
}

export interface TaskFile {
  task: TaskDetail;
  /** Part of the log, so empty for anyone but an operator. */
  history: TeamEvent[];
}

export function taskFile(view: View, me: Member, id: string): TaskFile {
  const history = me.scope === "operator" ? view.history(subject.task(id)).map(publicEvent) : [];
  return { task: detailOf(view, knownTask(view, id)), history };
}
