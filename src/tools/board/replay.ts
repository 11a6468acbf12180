import * as z from "zod";
import { unreadMail } from "../../journal/person-view.ts";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { hasUnread } from "../../team/mail/state.ts";
import { needsOf } from "../../team/report/needs.ts";
import { findMember } from "../../team/roster/lookup.ts";
import { type Member, SYSTEM } from "../../team/roster/state.ts";
import { supervisorLock } from "../../team/runs/status.ts";
import { subject } from "../../team/subjects.ts";
import { type WorkflowRun, workflowLock } from "../../team/workflows/state.ts";
import { memberView } from "../list-members.ts";
import { RECENT, recentTasks } from "../list-tasks.ts";
import type { Session } from "../session.ts";
import { cardOf, type Frame, overviewOf } from "./frame.ts";
import { lookAt, pastOf } from "./past-states.ts";
import { defineQuery, position } from "./query.ts";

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

async function pastFrame(session: Session, at: number): Promise<Frame> {
  const { team, identity } = session;
  const look = await lookAt(session, at);
  const state = await look((view) => view.state);
  const roster = [...state.members.values()];
  // An operator who was invited later had no mail then.
  const me = state.members.get(identity.name) ?? (await session.peek(({ state }) => findMember(state, identity.name)));
  const unread = state.members.has(me.name) ? await unreadMail(team, me) : [];
  // The journal does not say which processes were alive. With every supervisor taken as alive, a launched member
  // gets the status that its own events give.
  const held = new Set(roster.flatMap(({ run }) => (run ? supervisorLock(run) : [])));
  const members = await Promise.all(
    roster.map(async (member) => memberView(state, me, member, held, await unreadAsOf(team, member))),
  );
  const workflows = await Promise.all(state.workflows.map((run) => runAsOf(team, run, state.seq)));
  const tasks = await recentTasks(session, RECENT, look);
  return look((view) => ({
    ...overviewOf(team.name, view, me, unread),
    members,
    // Whether the team had stalled depends on who was connected, which is not recorded either.
    needs: needsOf(state, me, held, unread).filter(({ kind }) => kind !== "stall"),
    workflows,
    tasks: tasks.map(cardOf),
    time: new Date(view.now).toISOString(),
  }));
}

export const replay = defineQuery({
  name: "replay",
  description: "The board as it was at an earlier event.",
  input: z.strictObject({ at: position }),
  scope: "operator",
  run: ({ session }, { at }) => pastFrame(session, at),
});

export const timeline = defineQuery({
  name: "timeline",
  description: "Who held which task and for how long, in the last minutes before now or before an event.",
  input: z.strictObject({ at: position.optional(), minutes: z.int().min(0).optional() }),
  scope: "operator",
  run: async ({ session }, { at, minutes }) => (await pastOf(session)).timeline(at, minutes),
});
