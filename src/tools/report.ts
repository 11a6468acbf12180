import * as z from "zod";
import { PersonView } from "../journal/person-view.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { type Delivery, deliveryOf } from "../team/report/delivery.ts";
import { Ledger, type TaskCost } from "../team/report/ledger.ts";
import type { Need } from "../team/report/needs.ts";
import { launchedMembers, NO_USAGE, type Usage } from "../team/runs/state.ts";
import type { TeamState } from "../team/state.ts";
import type { Task } from "../team/tasks/task.ts";
import { listOf } from "../team/text.ts";
import { recentTasks } from "./list-tasks.ts";
import { reportText } from "./report-text.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";
import { everyTask } from "./view-task.ts";

/** The first lines of a report. Making it does not read the team's history. */
export interface Summary {
  needs: Need[];
  counts: { open: number; completed: number; cancelled: number };
  delivery: Delivery;
  usage: Usage;
}

export interface ReportedTask extends Pick<Task, "id" | "title" | "status" | "assignee" | "note">, TaskCost {
  /** Absent unless a change of the task has landed. */
  merged?: boolean;
}

export interface Report extends Summary {
  team: string;
  /** Oldest first. */
  tasks: ReportedTask[];
  /** How many tasks have a change on the person's branch. */
  merged: number;
  /** What `usage` does not count. */
  leaves_out: string[];
  /** From the first start of a task to the last end. */
  elapsed_ms: number;
  /** The sum of the tasks' times. */
  task_ms: number;
}

export async function summarise(session: Session): Promise<Summary> {
  const { needs } = await new PersonView(session.team, session.identity.name).look();
  return session.peek(({ state }) => ({
    needs,
    counts: { open: state.board.size, ...state.board.finished },
    delivery: deliveryOf(state),
    usage: state.runtime.usage,
  }));
}

/** The board asks again after each change, and then only the new events are read. */
const ledgers = new WeakMap<AbortSignal, Ledger>();

async function ledgerOf(team: TeamJournal): Promise<Ledger> {
  // The signal is replaced when the team is finished or set back, and the ledger must then start again.
  const history = await team.read(() => team.rewound);
  const ledger = ledgers.get(history) ?? new Ledger();
  ledgers.set(history, ledger);
  for await (const batch of team.events(ledger.seq)) {
    // Another report may be reading the same events.
    for (const event of batch) if (event.seq > ledger.seq) ledger.record(event);
  }
  return ledger;
}

function leftOut(state: TeamState, { unpriced, unmetered }: Ledger): string[] {
  const members = [...state.members.values()];
  const outside = members.filter(({ run, human, seat, mailbox }) => !run && !human && (seat || mailbox.lastSent > 0));
  const inTurn = launchedMembers(state).filter(({ run }) => run.turn || run.attachment);
  const names = (some: { name: string }[]): string => listOf(some.map(({ name }) => name));
  return [
    outside.length > 0 && `all that ${names(outside)} used, since Crewline meters only the agents that it launches`,
    unpriced.size > 0 && `the price of the tokens of ${listOf([...unpriced])}, where none was reported`,
    unmetered.size > 0 && `what ${listOf([...unmetered])} used while you were attached`,
    inTurn.length > 0 && `the unfinished turns of ${names(inTurn)}`,
  ].filter((part) => part !== false);
}

export const report = defineTool({
  name: "report",
  description: "What needs you, what the team has done, and what that took in time and money.",
  /** With `finished`, only that many of the finished tasks are listed. The totals still count them all. */
  input: z.strictObject({ finished: z.int().min(0).optional() }),
  scope: "operator",
  effect: "reads",
  async run({ session }, { finished }): Promise<Report> {
    const ledger = await ledgerOf(session.team);
    const summary = await summarise(session);
    const listed = await (finished === undefined ? session.peek(everyTask) : recentTasks(session, finished));
    return session.peek((view) => {
      const undelivered = new Set(summary.delivery.undelivered);
      const tasks = listed.map(({ id, title, status, assignee, note }) => {
        const cost = ledger.costOf(id, view.now) ?? { ms: 0, rounds: 0, usage: NO_USAGE };
        const merged = ledger.landed.has(id) ? !undelivered.has(id) : undefined;
        return { id, title, status, assignee, note, merged, ...cost };
      });
      return {
        team: session.team.name,
        ...summary,
        tasks,
        merged: ledger.landed.size - [...undelivered].filter((id) => ledger.landed.has(id)).length,
        leaves_out: leftOut(view.state, ledger),
        elapsed_ms: ledger.elapsed(view.now),
        task_ms: ledger.taskTime(view.now),
      };
    });
  },
  text: reportText,
});
