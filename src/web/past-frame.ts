import { unreadMail } from "../journal/person-view.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import type { View } from "../team/draft.ts";
import { hasUnread } from "../team/mail/state.ts";
import { needsOf } from "../team/report/needs.ts";
import { findMember } from "../team/roster/lookup.ts";
import { type Member, SYSTEM } from "../team/roster/state.ts";
import { supervisorLock } from "../team/runs/status.ts";
import { subject } from "../team/subjects.ts";
import { type WorkflowRun, workflowLock } from "../team/workflows/state.ts";
import { memberView } from "../tools/list-members.ts";
import { recentTasks } from "../tools/list-tasks.ts";
import type { Session } from "../tools/session.ts";
import { cardOf, type Frame, overviewOf } from "./frame.ts";

/** A killed run records no end of its own. It counts as dead from just after the last thing that it did record. */
async function runAsOf(team: TeamJournal, run: WorkflowRun, seq: number): Promise<WorkflowRun> {
  if (run.status !== "running") return run;
  const [next] = await team.history(subject.workflow(run.id), seq - 1, 1);
  const wasKilled = next
    ? next.type === "workflow.ended" && next.actor === SYSTEM
    : (await team.store.held([workflowLock(run.id)])).size === 0;
  return wasKilled ? { ...run, status: "interrupted" } : run;
}

async function unreadAsOf({ store }: TeamJournal, member: Member): Promise<number> {
  if (!hasUnread(member)) return 0;
  const countAfter = (seq: number): Promise<number> => store.count(subject.mailbox(member.name), seq);
  return (await countAfter(member.mailbox.delivered.after)) - (await countAfter(member.mailbox.last));
}

/** The board as it was. `rewind` turns a view of the present into one of that moment. */
export async function pastFrame(session: Session, rewind: (present: View) => View): Promise<Frame> {
  const { team, identity } = session;
  const { state } = await session.read(rewind);
  const roster = [...state.members.values()];
  // An operator who was invited later had no mail then.
  const me = state.members.get(identity.name) ?? (await session.peek(({ state }) => findMember(state, identity.name)));
  const unread = state.members.has(me.name) ? await unreadMail(team, me) : [];
  // Locks leave no record. Taking each supervisor as alive shows what a launched member's events said of it.
  const held = new Set(roster.flatMap(({ run }) => (run ? supervisorLock(run) : [])));
  const members = await Promise.all(
    roster.map(async (member) => memberView(state, me, member, held, await unreadAsOf(team, member))),
  );
  const workflows = await Promise.all(state.workflows.map((run) => runAsOf(team, run, state.seq)));
  const tasksOf = await recentTasks(team, state.seq);
  return session.peek((present) => {
    const view = rewind(present);
    return {
      ...overviewOf(team.name, view, me, unread),
      members,
      // Whether the team had stalled depends on who was connected, which is not recorded either.
      needs: needsOf(state, me, held, unread).filter(({ kind }) => kind !== "stall"),
      workflows,
      tasks: tasksOf(view).map(cardOf),
      time: new Date(view.now).toISOString(),
    };
  });
}
