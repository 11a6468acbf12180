import type { Draft } from "../draft.ts";
import type { TeamState } from "../state.ts";
import { findMember, presentMembers } from "./lookup.ts";
import { join, RESERVED_NAMES } from "./rules.ts";
import { LEAD, type Member } from "./state.ts";

export type Seat = NonNullable<Member["seat"]>;

/** `codex-mcp-client` sits as `codex`. */
function seatName(client: string): string {
  const slug = client
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 40)
    .replace(/(-(mcp|client|cli|code))*-?$/, "");
  return ["", LEAD, ...RESERVED_NAMES].includes(slug) ? "agent" : slug;
}

/** A member that was invited or launched is someone already. Only the lead's seat is open all the same. */
function isOpen(member: Member): boolean {
  return member.name === LEAD || (!member.left && !member.tokenHash && !member.run && !member.human);
}

/** The seats that a client without a descriptor may take, best first: its own, the lead's, then new ones. */
export function seatCandidates(state: TeamState, { client, session }: Seat): string[] {
  const own = presentMembers(state)
    .filter((member) => isOpen(member) && member.seat?.client === client)
    .sort((a, b) => Number(b.seat?.session === session) - Number(a.seat?.session === session))
    .map((member) => member.name);
  const base = seatName(client);
  // Each client in a race takes one name, so one more than the limit reaches a seat or the refusal.
  const fresh = Array.from({ length: state.members.size + state.settings.max_members + 1 }, (_, index) =>
    index === 0 ? base : `${base}-${index + 1}`,
  ).filter((name) => !state.members.has(name));
  return [...own, LEAD, ...fresh];
}

/** Undefined if the name has gone to someone else in the meantime. */
export function takeSeat(draft: Draft, name: string, seat: Seat): Member | undefined {
  const member = draft.state.members.get(name) ?? join(draft, name, {});
  if (!isOpen(member)) return undefined;
  if (member.seat?.client !== seat.client || member.seat.session !== seat.session) {
    draft.emit({ type: "member.seated", member: name, ...seat });
  }
  return findMember(draft.state, name);
}
