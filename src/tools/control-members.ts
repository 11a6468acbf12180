import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { endKilledWorkflows } from "../journal/killed-workflows.ts";
import { isThisHost } from "../supervisor/home.ts";
import { ensureSettled, supervisedUntil } from "../supervisor/on-demand.ts";
import type { Draft } from "../team/draft.ts";
import { LIMITS } from "../team/limits.ts";
import { checkMessageSize, sendMessage } from "../team/mail/rules.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { isTeammate, presentMember, requirePerson } from "../team/roster/lookup.ts";
import { revoke } from "../team/roster/rules.ts";
import type { Member } from "../team/roster/state.ts";
import { launchedMember, order, setModel, stopTeam } from "../team/runs/orders.ts";
import { isLaunched, launchedMembers } from "../team/runs/state.ts";
import { supervisorLock } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";
import { unfinishedTasksOf } from "../team/tasks/release.ts";
import { listOf, quote } from "../team/text.ts";
import { workflowLock } from "../team/workflows/state.ts";
import type { Session } from "./session.ts";
import { effortName, modelName } from "./spawn-teammate.ts";
import { defineTool } from "./tool.ts";

/** Time for a supervisor to start on a busy machine, on top of the time that a teammate gets to end. */
const SUPERVISOR_PATIENCE_MS = 30_000;
const EXIT_POLL_MS = 20;

const name = text(LIMITS.name);

/** Waits for the supervisor to carry out what is in the journal. */
async function carriedOut({ team }: Session, isDone: (state: TeamState) => boolean): Promise<void> {
  const ms = await team.peek(({ state }) => 2 * state.settings.disposal_timeout_ms + SUPERVISOR_PATIENCE_MS);
  const check = (state: TeamState): true | undefined => isDone(state) || undefined;
  if (await supervisedUntil(team, check, AbortSignal.timeout(ms))) return;
  const nextStep = "It is recorded, and happens when an operator next acts on the teammate's host.";
  throw new Refusal("SUPERVISOR_UNAVAILABLE", "No supervisor has carried that out yet.", nextStep);
}

export const interruptMember = defineTool({
  name: "interrupt_member",
  description: "End a teammate's turn and commands. It keeps its tasks and mail. message: what to do instead.",
  input: z.strictObject({ name, message: z.string().optional() }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { name: typed, message = "" }) {
    const { name, run } = await session.write((draft, me) => {
      checkMessageSize(draft.state, message);
      return order(draft, me, typed, "interrupt");
    });
    await carriedOut(session, (state) => state.members.get(name)?.run?.order?.kind !== "interrupt");
    // Sent any sooner, it could be read by the turn that is being ended.
    if (message.trim()) await session.write((draft) => sendMessage(draft, { to: name, content: message }));
    return { name, interrupted: run.turn !== undefined, mailed: message.trim() !== "" };
  },
  text: ({ name, interrupted, mailed }) =>
    `${interrupted ? `Interrupted ${name}.` : `${name} was not in a turn.`}${mailed ? " Your message is sent." : ""}`,
});

function unfinishedBy(state: TeamState, member: string): string[] {
  return unfinishedTasksOf(state, member).map(({ id }) => id);
}

/** A member that joined by itself runs in a process that is not ours to end. It loses its access and its tasks. */
function dismiss(draft: Draft, me: Member, member: Member): string[] {
  if (!isTeammate(member)) {
    const nextStep = "To end every teammate's processes: crewline stop";
    throw new Refusal("INVALID_TARGET", `${member.name} is not a teammate.`, nextStep);
  }
  if (member.human) requirePerson(me, "remove a person");
  return revoke(draft, member.name).released;
}

export const shutdownMember = defineTool({
  name: "shutdown_member",
  description: "End a teammate and release its tasks. force: do not let it finish its step.",
  input: z.strictObject({ name, force: z.boolean().optional() }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { name: typed, force }) {
    let released: string[] = [];
    if (session.mayAct) await ensureSettled(session.team);
    const { name, run } = await session.write((draft, me) => {
      const member = presentMember(draft.state, typed);
      if (member.run) {
        order(draft, me, typed, force ? "kill" : "shutdown");
        released = unfinishedBy(draft.state, member.name);
      } else released = dismiss(draft, me, member);
      return member;
    });
    if (!run) return { name, released };
    await carriedOut(session, (state) => {
      const member = state.members.get(name);
      if (!isLaunched(member) || member.run.id !== run.id) return true;
      released = unfinishedBy(state, name);
      return false;
    });
    if (!run.isolation || !session.mayAct || !isThisHost(session.team, run)) return { name, released };
    const { openSite } = await import("../worktrees/landing/site.ts");
    const { cleanUpWorktrees } = await import("../worktrees/landing/clean-up.ts");
    const [worktree] = await cleanUpWorktrees(await openSite(session.team, run.project), { name });
    return { name, released, worktree };
  },
  text: ({ name, released, worktree }) =>
    [
      `${name} is shut down.`,
      released.length > 0 && `Back on the board: ${listOf(released)}.`,
      worktree?.kept.length && `Its worktree ${worktree.path} is kept: ${worktree.kept.join("; ")}.`,
    ]
      .filter(Boolean)
      .join(" "),
});

export const setMemberModel = defineTool({
  name: "set_member_model",
  description: "Change a teammate's model or effort, from its next turn.",
  input: z.strictObject({ name, model: modelName.optional(), effort: effortName.optional() }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { name, ...choice }) {
    if (!choice.model && !choice.effort)
      throw new Refusal("INVALID_ARGUMENT", "Nothing to change.", "Give model or effort.");
    const { settings, cli } = await session.read(({ state }) => ({
      settings: state.settings,
      cli: launchedMember(state, name).run.cli,
    }));
    await (await import("../agents/kinds.ts")).requireModelFits(settings, cli, choice.model);
    const { name: member, run } = await session.write((draft, me) => setModel(draft, me, name, choice));
    return { name: member, model: run.model, effort: run.effort };
  },
  text: ({ name, model = "its default model", effort }) =>
    `From its next turn, ${name} uses ${model}${effort ? ` at ${effort} effort` : ""}.`,
});

/** Tells the workflow runs under way, or `only` that one, to end, and waits until they have. Returns their names. */
async function stopRuns(session: Session, only?: string): Promise<string[]> {
  const { team } = session;
  const live = (await endKilledWorkflows(team)).filter(({ id }) => only === undefined || id === only);
  if (live.length === 0) return [];
  await session.write((draft) =>
    draft.emit(only ? { type: "workflow.stop_requested", workflow_id: only } : { type: "team.stopped" }),
  );
  const patience = AbortSignal.timeout(SUPERVISOR_PATIENCE_MS);
  for (const { id, name } of live) {
    const isTold = (): Promise<boolean> =>
      team.read(({ state }) => state.workflows.some((run) => run.id === id && run.mustStop));
    while ((await isTold()) && (await team.store.held([workflowLock(id)])).size > 0) {
      if (patience.aborted)
        throw new Refusal("WORKFLOW_RUNNING", `${name} was told to stop, but still runs.`, "End its process.");
      await sleep(EXIT_POLL_MS);
    }
  }
  return live.map(({ name }) => name);
}

export const stopWorkflow = defineTool({
  name: "stop_workflow",
  description: "End one workflow run, and leave the team and the other runs as they are.",
  input: z.strictObject({ workflow_id: name }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { workflow_id }) {
    const [stopped] = await stopRuns(session, workflow_id);
    if (stopped !== undefined) return { workflow_id, name: stopped };
    const cause = `No run ${quote(workflow_id)} is under way.`;
    throw new Refusal("WORKFLOW_NOT_FOUND", cause, "A run prints its id when it starts.");
  },
  text: ({ name }) => `Interrupted ${name}; crewline run --resume carries on.`,
});

export const stopTeammates = defineTool({
  name: "stop",
  description: "End every teammate's processes and every workflow run. The next work resumes the teammates.",
  input: z.strictObject({}),
  scope: "operator",
  effect: "acts",
  async run({ session }) {
    const { team } = session;
    const members = await session.read(({ state }) => launchedMembers(state));
    const workflows = await stopRuns(session);
    if (members.length === 0) return { stopped: [], workflows };
    await session.write(stopTeam);
    const isResumed = (): Promise<boolean> => team.read(({ state }) => !state.runtime.isStopped);
    await carriedOut(
      session,
      (state) => !state.runtime.isStopped || launchedMembers(state).every(({ run }) => !run.tree),
    );
    const supervisors = members.map(({ run }) => supervisorLock(run));
    while ((await team.store.held(supervisors)).size > 0 && !(await isResumed())) await sleep(EXIT_POLL_MS);
    return { stopped: members.filter(({ run }) => run.tree).map(({ name }) => name), workflows };
  },
  text: ({ stopped, workflows }) =>
    [
      stopped.length > 0 ? `Stopped ${listOf(stopped)}. The next work resumes the team.` : "No teammate was running.",
      ...(workflows.length > 0 ? [`Interrupted ${listOf(workflows)}; crewline run --resume carries on.`] : []),
    ].join(" "),
});
