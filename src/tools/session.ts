import { type Descriptor, identityOf, readDescriptor } from "../journal/descriptor.ts";
import { DEFAULT_TEAM, locateJournal } from "../journal/location.ts";
import type { ProcessLock } from "../journal/store.ts";
import { TeamJournal } from "../journal/team-journal.ts";
import { JOIN_VARIABLE } from "../journal/variables.ts";
import { ensureSupervisor } from "../supervisor/on-demand.ts";
import type { Draft, View } from "../team/draft.ts";
import { Refusal } from "../team/refusal.ts";
import { authenticate, type Identity } from "../team/roster/lookup.ts";
import { takeSeat } from "../team/roster/seats.ts";
import { type Member, type Seat, USER } from "../team/roster/state.ts";
import { mayStartSupervisor } from "../team/runs/status.ts";
import { findShellSeat, launchedIdentity, seatsOfShell, teamLedBy } from "./agent-shell.ts";

export const PERSON: Identity = { name: USER, scope: "operator" };

/** One member's access to its team. Every read and write checks the identity again. */
export class Session {
  readonly team: TeamJournal;
  readonly identity: Identity;
  /** The caller's working directory. */
  readonly cwd: string;
  /** False for a caller from another host, on whose behalf this one must start no process and touch no file. */
  mayAct = true;
  /** True for a command or script that a coding CLI runs, where no prompt shows the person what a call does. */
  isAgentsShell = false;
  /** A seat that the caller takes with its first write. */
  seatToTake: Seat | undefined;
  /** Set by an interface that can move its client to the lead's seat of another team. */
  leadTeam: ((name: string) => Promise<void>) | undefined;
  /** Ready tasks that a wait has already told this caller about. */
  announced: ReadonlySet<string> = new Set();
  /** For each task, the commit that this caller was last shown for review. */
  readonly reviewing = new Map<string, string>();

  constructor(team: TeamJournal, identity: Identity, cwd: string) {
    this.team = team;
    this.identity = identity;
    this.cwd = cwd;
  }

  /** Call before doing anything on this host for the caller. */
  requireHost(action: string): void {
    if (this.mayAct) return;
    throw new Refusal(
      "REMOTE_CALLER",
      `This server will not ${action} on its host for a remote member.`,
      'Ask "user" to do it there, or to start `crewline serve` with --act-here.',
    );
  }

  /** Takes one of this member's locks, or resolves to undefined if another process has it. */
  tryLock(lockOf: (member: string) => string): Promise<ProcessLock | undefined> {
    return this.team.store.tryLock(lockOf(this.identity.name));
  }

  async isHeld(lockOf: (member: string) => string): Promise<boolean> {
    return (await this.team.store.held([lockOf(this.identity.name)])).size > 0;
  }

  read<T>(look: (view: View, me: Member) => T): Promise<T> {
    return this.team.read((view) => look(view, authenticate(view.state, this.identity)));
  }

  peek<T>(look: (view: View, me: Member) => T): Promise<T> {
    return this.team.peek((view) => look(view, authenticate(view.state, this.identity)));
  }

  async write<T>(decide: (draft: Draft, me: Member) => T): Promise<T> {
    const { team, identity } = this;
    const { result, me } = await team.write(identity.name, (draft) => {
      if (this.seatToTake) takeSeat(draft, identity.name, this.seatToTake, true);
      const me = authenticate(draft.state, identity);
      return { result: decide(draft, me), me };
    });
    this.seatToTake = undefined;
    // The write stands whatever happens here, and the next one tries again.
    if (mayStartSupervisor(me) && this.mayAct) await ensureSupervisor(team).catch(console.error);
    return result;
  }
}

export interface JoinOptions {
  /** A descriptor: as data, as JSON or as the path of a file. The default is `CREWLINE_TEAM_JOIN`. */
  descriptor?: string | Descriptor;
  /** Without a descriptor: a path or URL. The default is `CREWLINE_JOURNAL`, then the project's own. */
  journal?: string;
  /** Without a descriptor: the team. The default is `CREWLINE_TEAM`, then `main`. */
  team?: string;
  cwd?: string;
}

/** Closes the team if `join` fails. */
async function joining<T>(team: TeamJournal, join: () => Promise<T>): Promise<T> {
  try {
    return await join();
  } catch (error) {
    await team.close();
    throw error;
  }
}

/**
 * Joins as the descriptor's member, or as the launched teammate that this process runs under. Any other caller gets
 * `PERSON`, which is only right until it turns out to be an MCP client or a coding CLI's shell.
 */
export async function openUnseated(options: JoinOptions = {}): Promise<Session> {
  const { env } = process;
  const cwd = options.cwd ?? process.cwd();
  const given = options.descriptor ?? env[JOIN_VARIABLE];
  if (given === undefined) {
    const journal = locateJournal(options.journal ?? env.CREWLINE_JOURNAL, cwd);
    const team = await TeamJournal.open(journal, options.team ?? (env.CREWLINE_TEAM || DEFAULT_TEAM));
    return joining(team, async () => new Session(team, (await launchedIdentity(team)) ?? PERSON, cwd));
  }
  const descriptor = readDescriptor(given);
  if (options.team !== undefined && options.team !== descriptor.team_name) {
    const cause = `The descriptor is for team "${descriptor.team_name}", not "${options.team}".`;
    throw new Refusal("INVALID_CONFIG", cause, "Name no team, or use that team's descriptor.");
  }
  const team = await TeamJournal.open(locateJournal(descriptor.journal, cwd), descriptor.team_name);
  const session = new Session(team, identityOf(descriptor), cwd);
  return joining(team, () => session.read(() => session));
}

/** Joins for a command or a script: as the descriptor's member, as the agent that runs it, or else as the person. */
export async function openSession(options: JoinOptions = {}): Promise<Session> {
  const session = await openUnseated(options);
  const [seat, ...others] = seatsOfShell();
  if (!seat) return session;
  const { team, cwd } = session;
  const seats: [Seat, ...Seat[]] = [seat, ...others];
  const isFree = session.identity === PERSON && options.team === undefined;
  const led = isFree ? await joining(team, () => teamLedBy(team, seats)) : undefined;
  if (led) return team.close().then(() => openSession({ ...options, team: led }));
  return joining(team, async () => {
    const { identity, toTake } =
      session.identity === PERSON ? await findShellSeat(team, seats) : { identity: session.identity };
    return Object.assign(new Session(team, identity, cwd), { isAgentsShell: true, seatToTake: toTake });
  });
}
