import type { Draft } from "../draft.ts";
import { hasWakingMail } from "../mail/state.ts";
import { Refusal } from "../refusal.ts";
import type { TeamState } from "../state.ts";
import { unique } from "../text.ts";
import { findMember, presentMembers } from "./lookup.ts";
import { join, RESERVED_NAMES } from "./rules.ts";
import { LEAD, type Member, type Seat } from "./state.ts";

/** The member name for a client: `codex-mcp-client` becomes `codex`. */
function seatName(client: string): string {
  const slug = client
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 40)
    .replace(/(-(mcp|client|cli|code))*-?$/, "");
  return ["", LEAD, ...RESERVED_NAMES].includes(slug) ? "agent" : slug;
}

/** Whether a client without a descriptor may act as this member. Invited and launched ones are taken, except the lead. */
function isSeatOpen(member: Member): boolean {
  return member.name === LEAD || (!member.left && !member.tokenHash && !member.run && !member.human);
}

function isSeatedAs(member: Member, { client, session }: Seat): boolean {
  const holder = member.seat ?? member.shell;
  return holder?.client === client && holder.session === session;
}

/** The members whose place was last taken under one of these names. */
export function seatsOf(state: TeamState, seats: readonly Seat[]): Member[] {
  return presentMembers(state).filter((member) => isSeatOpen(member) && seats.some((seat) => isSeatedAs(member, seat)));
}

/**
 * The seats that a client without a descriptor may take, best first: one of its own where work or mail waits, the
 * lead's, its other ones, then new ones.
 */
export function seatCandidates(state: TeamState, seat: Seat): string[] {
  const own = presentMembers(state)
    .filter((member) => isSeatOpen(member) && (member.seat ?? member.shell)?.client === seat.client)
    .sort((a, b) => Number(isSeatedAs(b, seat)) - Number(isSeatedAs(a, seat)));
  const awaited = own.filter(
    (member) => member.name === LEAD || hasWakingMail(member) || state.board.activeOf(member.name).length > 0,
  );
  const base = seatName(seat.client);
  // Clients that race take one name each. With this many names, the caller gets a seat or runs into the member limit.
  const fresh = Array.from({ length: state.members.size + state.settings.max_members + 1 }, (_, index) =>
    index === 0 ? base : `${base}-${index + 1}`,
  ).filter((name) => !state.members.has(name));
  return unique([...awaited.map(({ name }) => name), LEAD, ...own.map(({ name }) => name), ...fresh]);
}

export function requireNoTask({ board }: TeamState, { name }: Member): void {
  const [task] = board.activeOf(name);
  if (task) throw new Refusal("MEMBER_BUSY", `You hold ${task.id} in this team.`, "Complete or release it first.");
}

export function everySeatTaken(): Refusal {
  return new Refusal("MEMBER_LIMIT", "Every seat is taken.", "Raise the limit: crewline init --set max_members=N");
}

/** Undefined if the name has gone to someone else in the meantime. */
export function takeSeat(draft: Draft, name: string, seat: Seat, byShell?: true): Member | undefined {
  const member = draft.state.members.get(name) ?? join(draft, name, {});
  if (!isSeatOpen(member)) return undefined;
  if (!isSeatedAs(member, seat) || (member.shell && !byShell)) {
    draft.emit({ type: "member.seated", member: name, ...seat, by_shell: byShell });
  }
  return findMember(draft.state, name);
}
