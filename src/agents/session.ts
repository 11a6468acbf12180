import type { TeamJournal } from "../journal/team-journal.ts";
import { hasBudget } from "../team/runs/status.ts";
import { type Agent, type AgentOptions, startAgent } from "./agent.ts";
import { type ApprovalOptions, Approvals } from "./approvals.ts";
import { cleanUpAfterKills, noteKill } from "./clean-up.ts";
import type { AgentEvent } from "./drivers/driver.ts";
import type { Meter } from "./meter.ts";
import type { RemotePlace } from "./ssh/near-end.ts";

export interface SessionOptions
  extends Omit<AgentOptions, "settings" | "protectedRoots" | "askPermission">,
    ApprovalOptions {
  meter: Meter;
  /** Whether the owner has a budget that is not in the team's settings. */
  hasOwnBudget?: boolean;
  /** Runs the CLI on another host, where `cwd` and `server` do not apply. */
  remote?: RemotePlace;
}

/** An agent at work for a team: as a teammate, or as one of a workflow's workers. */
export interface AgentSession extends Agent {
  cwd: string;
  /** Like `stop`, but it also withdraws the agent's open requests, and removes sandbox files if the CLI was killed. */
  close(graceMs: number): Promise<void>;
}

/** The sessions that are open in this process. A workflow run can own several at once. */
const openSessions = new Set<{ team: TeamJournal; owner: string }>();

async function launch(
  team: TeamJournal,
  options: AgentOptions,
  remote?: RemotePlace,
): Promise<Agent & { cwd: string }> {
  if (remote) return (await import("./ssh/near-end.ts")).startRemoteAgent(team, remote, options);
  return { cwd: options.cwd, ...(await startAgent({ ...options, protectedRoots: team.backend.files })) };
}

/** Starts a CLI whose spending is metered and whose requests go to the team's operators. */
export async function startSession(team: TeamJournal, options: SessionOptions): Promise<AgentSession> {
  const { meter, hasOwnBudget, remote, owner, write, isUnattended, onRequest, ...agentOptions } = options;
  const { cli, cwd, project = cwd } = options;
  const approvals = new Approvals(team, options);
  let agent: (Agent & { cwd: string }) | undefined;

  // Reporting usage costs the CLI some work, so it is asked for only while a budget is set.
  async function updateMeter(): Promise<void> {
    if (hasOwnBudget || (await team.peek(({ state }) => hasBudget(state.settings)))) await agent?.reportUsage?.();
  }

  function onEvent(event: AgentEvent): void {
    meter.read(event);
    options.onEvent(event);
    if (event.type === "tool_ended") updateMeter().catch(() => {});
  }

  const settings = await team.peek(({ state }) => state.settings);
  const askPermission: AgentOptions["askPermission"] = (request) => approvals.ask(request);
  const started = await launch(team, { ...agentOptions, settings, onEvent, askPermission }, remote);
  const session = { team, owner };
  agent = started;
  openSessions.add(session);
  await updateMeter().catch(() => {});

  async function stop(graceMs: number): Promise<void> {
    openSessions.delete(session);
    await started.stop(graceMs);
  }

  async function close(graceMs: number): Promise<void> {
    await stop(graceMs);
    // A kind that starts a process for each turn has no pid and never exits.
    if (!remote && started.pid && (await started.exited).wasKilled) noteKill({ team, cli, cwd, project });
    await approvals.withdrawAll();
    const isLast = ![...openSessions].some((other) => other.team === team && other.owner === owner);
    if (isLast) await cleanUpAfterKills(team, owner);
  }

  return { ...started, stop, close };
}
