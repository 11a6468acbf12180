import type { View } from "../../team/draft.ts";
import { tipOf, undeliveredBranches } from "../../team/landing/lookup.ts";
import type { MailEvent } from "../../team/mail/state.ts";
import { type Delivery, deliveryOf } from "../../team/report/delivery.ts";
import type { Need } from "../../team/report/needs.ts";
import type { NewsItem } from "../../team/report/news.ts";
import { endOfJob } from "../../team/report/news.ts";
import type { Request } from "../../team/requests/state.ts";
import type { Member } from "../../team/roster/state.ts";
import type { Usage } from "../../team/runs/state.ts";
import type { TeamState } from "../../team/state.ts";
import { scopeWarnings } from "../../team/tasks/scopes.ts";
import { awaitsVotes, silentReviewers, type Task } from "../../team/tasks/task.ts";
import type { Workflows } from "../../team/workflows/state.ts";
import type { MemberView } from "../list-members.ts";

const MOST_MAIL = 50;

/** As much of a task as the columns and the graph show. */
export interface Card
  extends Pick<
    Task,
    "id" | "title" | "status" | "assignee" | "depends_on" | "escalated" | "created_seq" | "updated_at"
  > {
  /** Reviewers whose vote it waits for. */
  awaits: string[];
  /** In the results of a search: the text that matched, unless that is the title. */
  match?: string;
}

/** What the page shows as of one event, apart from the tasks. */
export interface Overview {
  team: string;
  seq: number;
  me: Pick<Member, "name" | "scope" | "human">;
  members: MemberView[];
  usage: Usage;
  requests: Request[];
  needs: Need[];
  /** Holds the end of the job, once every task is finished. */
  ending: NewsItem[];
  /** The oldest of the viewer's unread mail, and how much there is in all. */
  inbox: MailEvent[];
  unread: number;
  /** How many tasks are completed or cancelled. A frame carries only the newest of them. */
  finished: number;
  delivery: Delivery;
  /** The commits at which the team's undelivered work ends, one for each repository. */
  tips: string[];
  /** Tasks under way that may write the same files as another. */
  overlapping: string[];
  workflows: Workflows;
}

export interface Frame extends Overview {
  /** In a live stream, only those that changed since the frame before. */
  tasks: Card[];
  /** In a live stream, when the first event happened. That changes when a job is finished and the next begins. */
  began?: string;
  /** In a replay, when its last event happened. */
  time?: string;
}

export function undeliveredTips(state: TeamState): string[] {
  return undeliveredBranches(state).map(tipOf);
}

export function cardOf(task: Task): Card {
  const { id, title, status, assignee, depends_on, escalated, created_seq, updated_at } = task;
  const awaits = awaitsVotes(task) ? silentReviewers(task).map(({ name }) => name) : [];
  return { id, title, status, assignee, depends_on, escalated, created_seq, updated_at, awaits };
}

/** The parts of an overview that do not depend on which processes are alive. */
export function overviewOf(
  team: string,
  { state }: View,
  me: Member,
  unread: MailEvent[],
): Omit<Overview, "members" | "needs" | "workflows"> {
  const { name, scope, human } = me;
  const scoped = state.board.active().filter((task) => task.write_scopes.length > 0);
  return {
    team,
    seq: state.seq,
    me: { name, scope, human },
    usage: state.runtime.usage,
    requests: [...state.requests.values()].filter(({ member }) => scope === "operator" || member === name),
    ending: endOfJob(state),
    inbox: unread.slice(0, MOST_MAIL),
    unread: unread.length,
    finished: state.board.finishedCount,
    delivery: deliveryOf(state),
    tips: undeliveredTips(state),
    overlapping: scoped.filter((task) => scopeWarnings(state.board, task, scoped).length > 0).map(({ id }) => id),
  };
}
