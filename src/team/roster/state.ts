import type { TeamEvent } from "../events.ts";
import type { Mailbox } from "../mail/state.ts";
import type { Run, Usage } from "../runs/state.ts";
import type { TeamState } from "../state.ts";

export const LEAD = "lead";
/** The person or script. */
export const USER = "user";
/** The actor of events that no member caused. */
export const SYSTEM = "crewline";

export type Scope = "member" | "operator";

/** One open coding CLI or other MCP client. */
export interface Seat {
  readonly client: string;
  readonly session: string;
}

export interface Member {
  readonly name: string;
  readonly scope: Scope;
  readonly human: boolean;
  readonly planFirst: boolean;
  readonly description: string;
  /** Shut down or revoked. The name stays reserved for the same member. */
  readonly left: boolean;
  readonly tokenHash?: string;
  /** The MCP client that last acted as this member. */
  readonly seat?: Seat;
  /** Set in place of `seat` for a coding CLI that has used only its shell. Like a script, it is never connected. */
  readonly shell?: Seat;
  readonly mailbox: Mailbox;
  /** Set for a member that Crewline launches. */
  readonly run?: Run;
  /** What it had used when it was last spawned again. */
  readonly pastUsage?: Usage;
}

function newMember(name: string): Member {
  const mailbox = { delivered: { after: 0, offset: 0 }, last: 0, lastWaking: 0, lastSent: 0 };
  return { name, scope: "operator", human: name === USER, planFirst: false, description: "", left: false, mailbox };
}

export function initialMembers(): Map<string, Member> {
  return new Map([LEAD, USER].map((name) => [name, newMember(name)]));
}

export function changeMember(state: TeamState, name: string, change: (member: Member) => Partial<Member>): void {
  const member = state.members.get(name);
  if (!member) throw new Error(`"${name}" is not on the roster`);
  state.members.set(name, { ...member, ...change(member) });
}

export function evolveRoster(state: TeamState, event: TeamEvent): void {
  switch (event.type) {
    case "team.configured":
      state.settings = { ...state.settings, ...event.settings };
      break;
    case "member.joined": {
      const { member: name, scope, human, plan_first: planFirst, description } = event;
      const before = state.members.get(name) ?? newMember(name);
      const run = before.left ? undefined : before.run;
      const pastUsage = before.run?.usage ?? before.pastUsage;
      state.members.set(name, { ...before, scope, human, planFirst, description, run, pastUsage, left: false });
      break;
    }
    case "member.granted":
      changeMember(state, event.member, () => ({ tokenHash: event.token_hash }));
      break;
    case "member.revoked":
      changeMember(state, event.member, () => ({ tokenHash: undefined }));
      break;
    case "member.seated": {
      const seat = { client: event.client, session: event.session };
      const taken = event.by_shell ? { seat: undefined, shell: seat } : { seat, shell: undefined };
      changeMember(state, event.member, () => taken);
      break;
    }
    case "member.left":
      changeMember(state, event.member, () => ({
        left: true,
        tokenHash: undefined,
        seat: undefined,
        shell: undefined,
      }));
      break;
  }
}
