import { setTimeout as sleep } from "node:timers/promises";
import type { McpServer } from "../agents/drivers/driver.ts";
import { type AgentSession, type SessionOptions, startSession } from "../agents/session.ts";
import { crewlineCommand } from "../installation.ts";
import { descriptorFor } from "../journal/descriptor.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { JOIN_VARIABLE } from "../journal/variables.ts";
import type { ProcessTree } from "../process/tree.ts";
import type { View } from "../team/draft.ts";
import type { WorktreeFacts } from "../team/landing/words.ts";
import { LIMITS } from "../team/limits.ts";
import { Refusal } from "../team/refusal.ts";
import { presentMembers } from "../team/roster/lookup.ts";
import { lockName } from "../team/roster/presence.ts";
import type { Launched } from "../team/runs/state.ts";
import { toolsLock } from "../team/runs/status.ts";
import { excerpt } from "../team/text.ts";

const TOOLS_PATIENCE_MS = 20_000;
const TOOLS_POLL_MS = 20;

function briefOf({ state, words }: View, team: string, member: Launched, worktree?: WorktreeFacts): string {
  const { name, description, planFirst, run } = member;
  const roster = presentMembers(state)
    .filter((other) => other.name !== name && other.run?.phase !== "failed")
    .map((other) => other.name + (other.description && ` (${excerpt(other.description)})`));
  const isScheduled = state.settings.dispatch_mode === "scheduled";
  const check = run.bridged ? "" : state.settings.check_command;
  const workplace = [worktree ? words.worktreeBrief(worktree) : [], check ? words.checkBrief(check) : []].flat();
  const facts = { name, team, description, roster, planFirst, isScheduled, workplace, isBridged: !!run.bridged };
  return [words.brief(facts), run.role?.instructions].filter(Boolean).join("\n\n");
}

/** The member's own `crewline mcp`. Some CLIs hand a server none of their environment, so it is given what it needs. */
export async function serverOf(
  team: TeamJournal,
  member: Launched,
  token: string,
  checkSeconds: number,
): Promise<McpServer> {
  const { journal, env: access } = await team.backend.accessForTeammate();
  // Gemini CLI would expand a dollar sign.
  const descriptor = JSON.stringify({ ...descriptorFor(team, member, token), journal }).replaceAll("$", "\\u0024");
  // That says where Crewline keeps its own worktrees.
  const { XDG_DATA_HOME } = process.env;
  const env = { ...access, ...(XDG_DATA_HOME && { XDG_DATA_HOME }), [JOIN_VARIABLE]: descriptor };
  return { name: "crewline", ...crewlineCommand("mcp"), env, timeoutSeconds: LIMITS.waitSeconds + checkSeconds };
}

/** Not every CLI says whether it has started the server. The server itself does, by taking a lock. */
async function awaitTools(team: TeamJournal, { name, run }: Launched, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + TOOLS_PATIENCE_MS;
  // Over HTTP that is the member's seat, which it has from its first request.
  const sign = run.ssh ? lockName.seat(name) : toolsLock(name);
  while ((await team.store.held([sign])).size === 0) {
    if (performance.now() > deadline) {
      const nextStep = `It may ignore servers in a folder that it does not trust: run it there once, and trust the folder.`;
      throw new Refusal("SPAWN_FAILED", `${run.cli} did not start Crewline's tools.`, nextStep);
    }
    await sleep(TOOLS_POLL_MS, undefined, { signal });
  }
}

type Workplace = Pick<SessionOptions, "cwd" | "project" | "writableRoots" | "env" | "remote"> & {
  worktree?: WorktreeFacts;
};

export async function workplaceOf(
  team: TeamJournal,
  { name, run }: Launched,
  signal?: AbortSignal,
): Promise<Workplace> {
  if (run.ssh && !run.isolation) return { cwd: run.cwd, remote: run.ssh };
  const { readyRemoteWorktree, readyWorktree, reviewRoots } = await import("../worktrees/workplace.ts");
  const atTip = !run.hasStarted && (await team.peek(({ state }) => state.board.activeOf(name).length === 0));
  if (run.ssh) {
    const { base, port, ...there } = await readyRemoteWorktree(team, run.project, name, run.ssh, { atTip, signal });
    const remote = { host: run.ssh.host, cwd: there.cwd, env: { CREWLINE_PORT: String(port) } };
    return { ...there, remote, worktree: { base, port } };
  }
  const forReviews = await reviewRoots(team.name, run.project, name);
  if (!run.isolation) return { cwd: run.cwd, writableRoots: forReviews };
  const { cwd, writableRoots, env, base, port } = await readyWorktree(team, run.project, name, { atTip, signal });
  return { cwd, project: run.project, writableRoots: [...writableRoots, ...forReviews], env, worktree: { base, port } };
}

/** Removes the worktree of a spawn that came to nothing. One with any work in it stays. */
export async function undoWorkplace(team: TeamJournal, { name, run }: Launched): Promise<void> {
  if (!run.isolation || run.hasStarted) return;
  const { leaveWorktree } = await import("../worktrees/workplace.ts");
  await leaveWorktree(team, run.project, name).catch(() => {});
}

type Wiring = Pick<SessionOptions, "readOnly" | "meter" | "write" | "onEvent" | "onRequest"> & {
  tree: ProcessTree;
  token: string;
  signal: AbortSignal;
};

/** Starts a member's CLI in its folder, briefed and with the team's tools connected. */
export async function startMemberAgent(team: TeamJournal, member: Launched, wiring: Wiring): Promise<AgentSession> {
  const { cli, model, effort, endpoint, conversation: resume, fork, bridged } = member.run;
  const { token, ...options } = wiring;
  const { worktree, remote, ...workplace } = await workplaceOf(team, member, wiring.signal);
  const { settings, brief } = await team.peek((view) => ({
    settings: view.state.settings,
    brief: briefOf(view, team.name, member, worktree),
  }));
  const server = await serverOf(team, member, token, settings.check_timeout_s);
  const { name, timeoutSeconds } = server;
  const tools = bridged ? undefined : { name, timeoutSeconds, headers: { Authorization: `Bearer ${token}` } };
  const launch = { cli, model, effort, endpoint, resume, fork, brief, server, remote: remote && { ...remote, tools } };
  const session = await startSession(team, { ...options, ...launch, ...workplace, owner: member.name });
  try {
    if (!bridged && !session.hasTools) await awaitTools(team, member, wiring.signal);
    return session;
  } catch (error) {
    await session.stop(0);
    throw error;
  }
}
