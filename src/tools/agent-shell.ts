import { type AgentShell, agentsOfShell } from "../agents/vendors/index.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { ancestors, isRunning } from "../process/ancestors.ts";
import { TREE_VARIABLE } from "../process/tree.ts";
import { Refusal } from "../team/refusal.ts";
import { type Identity, presentMembers } from "../team/roster/lookup.ts";
import { lockName } from "../team/roster/presence.ts";
import { everySeatTaken, seatCandidates, seatsOf, takeSeat } from "../team/roster/seats.ts";
import { LEAD, type Member, type Seat } from "../team/roster/state.ts";

// A process with no descriptor is the person's only if no agent started it. These find out which one did.

function memberAbove(members: readonly Member[]): Member | undefined {
  const ownMark = process.env[TREE_VARIABLE];
  if (ownMark) return members.find(({ run }) => run?.tree?.mark === ownMark);
  for (const { words } of members.length > 0 ? ancestors() : []) {
    const member = members.find(({ run }) => words.includes(`${TREE_VARIABLE}=${run?.tree?.mark}`));
    if (member) return member;
  }
  return undefined;
}

/** The launched teammate that this process runs under, even if its CLI has emptied the environment. */
export async function launchedIdentity(team: TeamJournal): Promise<Identity | undefined> {
  // A journal that cannot be read is for the command to report, or to repair.
  const running = await team.read(({ state }) => presentMembers(state).filter(({ run }) => run?.tree)).catch(() => []);
  const member = memberAbove(running);
  if (member) return { name: member.name, scope: member.scope, tokenHash: member.tokenHash };
  if (!process.env[TREE_VARIABLE]) return undefined;
  const cause = `This runs under a program that Crewline launched, which is no member of team ${team.name}.`;
  throw new Refusal("NOT_MEMBER", cause, 'Ask "user" to run it in their own terminal.');
}

/** The innermost of these CLIs, and its process: the first ancestor that was started without that CLI's variable. */
function innermost(agents: readonly AgentShell[]): { agent?: AgentShell; pid: number } {
  for (const { pid, words } of ancestors()) {
    const agent = agents.findLast(({ shell }) => !words.includes(` ${shell}=`));
    if (agent) return { agent, pid };
  }
  return { agent: agents.at(-1), pid: process.ppid };
}

/** The names under which this shell's CLI may have taken a seat, best first. None in the person's own terminal. */
export function seatsOfShell(): Seat[] {
  const { env } = process;
  const agents = agentsOfShell(env);
  const { agent, pid } = agents.length > 0 ? innermost(agents) : {};
  if (!agent) return [];
  const named = (agent.sessions ?? []).flatMap((variable) => env[variable]?.slice(0, 64) || []);
  // A pid from a variable is exact, whereas `innermost` goes too far up if a CLI started another of its own kind.
  const sessions = named.some((session) => /^\d+$/.test(session)) ? named : [...named, String(pid)];
  return sessions.map((session) => ({ client: agent.client ?? agent.name, session }));
}

/** The other team of this journal that a shell's CLI is connected to as the lead, as it is after `lead_team`. */
export async function teamLedBy(team: TeamJournal, seats: readonly Seat[]): Promise<string | undefined> {
  if (await team.read(({ state }) => seatsOf(state, seats).length > 0)) return undefined;
  const isLed = async (other: TeamJournal): Promise<boolean> =>
    (await other.store.held([lockName.seat(LEAD)])).size > 0 &&
    other.read(({ state }) => seatsOf(state, seats).some(({ name }) => name === LEAD));
  for (const name of await team.store.teams()) if (name !== team.name && (await team.visit(name, isLed))) return name;
  return undefined;
}

export interface ShellSeat {
  identity: Identity;
  /** Set if the seat is not yet this CLI's. It is taken with the first write, so that looking changes nothing. */
  toTake?: Seat;
}

/** The seat that a shell's CLI has, or else the one that its MCP server would get. */
export async function findShellSeat(team: TeamJournal, [seat, ...others]: [Seat, ...Seat[]]): Promise<ShellSeat> {
  const { own, candidates, members } = await team.read(({ state }) => ({
    own: seatsOf(state, [seat, ...others]),
    candidates: seatCandidates(state, seat),
    members: new Map(state.members),
  }));
  const held = await team.store.held([...members.keys()].map(lockName.seat));
  const mine = own.find(({ name }) => held.has(lockName.seat(name))) ?? own[0];
  if (mine) return { identity: { name: mine.name, scope: mine.scope } };
  for (const name of candidates) {
    const known = members.get(name);
    // A CLI that uses only its shell has no server to hold the lock.
    if (held.has(lockName.seat(name)) || isRunning(Number(known?.shell?.session))) continue;
    if (known) return { identity: { name, scope: known.scope }, toTake: seat };
    const member = await team.write(name, (draft) =>
      draft.state.members.has(name) ? undefined : takeSeat(draft, name, seat, true),
    );
    if (member) return { identity: { name, scope: member.scope } };
  }
  throw everySeatTaken();
}
