import { Refusal } from "../refusal.ts";
import type { TeamState } from "../state.ts";
import { didYouMean, listOf, quote } from "../text.ts";
import { LEAD, type Member, type Scope, USER } from "./state.ts";

export function presentMembers(state: TeamState): Member[] {
  return [...state.members.values()].filter((member) => !member.left);
}

export function isTeammate(member: Member): boolean {
  return member.name !== LEAD && member.name !== USER;
}

/** A member, present or not. Names are lower case, so `@Alice` can only mean `alice`. */
export function findMember(state: TeamState, name: string): Member {
  const member = state.members.get(name) ?? state.members.get(name.replace(/^@/, "").toLowerCase());
  if (member) return member;
  const names = presentMembers(state).map((each) => each.name);
  throw new Refusal(
    "MEMBER_NOT_FOUND",
    `No member is named ${quote(name)}.`,
    `${didYouMean(name, names)}Members: ${listOf(names, 50)}.`,
  );
}

export function presentMember(state: TeamState, name: string): Member {
  const member = findMember(state, name);
  if (!member.left) return member;
  throw new Refusal("INVALID_TARGET", `${member.name} has left the team.`, "Spawn or invite that name again first.");
}

/** Who a caller says it is. A token's hash is there when the claim comes from a descriptor. */
export interface Identity {
  readonly name: string;
  readonly scope: Scope;
  readonly tokenHash?: string;
}

/** Checks the claim against the roster. It runs inside every transaction, so revoking takes effect at once. */
export function authenticate(state: TeamState, { name, scope, tokenHash }: Identity): Member {
  const member = state.members.get(name);
  const nextStep = `Ask an operator for a new descriptor: crewline invite ${name}`;
  if (!member || member.left) throw new Refusal("NOT_MEMBER", `${quote(name)} is not in this team.`, nextStep);
  if (tokenHash !== undefined && tokenHash !== member.tokenHash) {
    throw new Refusal("NOT_MEMBER", `The token for ${name} is wrong, replaced or revoked.`, nextStep);
  }
  if (tokenHash === undefined && isTeammate(member) && !member.human && (member.tokenHash || member.run)) {
    const cause = `The seat ${name} now belongs to an invited or launched member.`;
    throw new Refusal("NOT_MEMBER", cause, "Restart this server to get another.");
  }
  if (scope !== member.scope) {
    throw new Refusal("NOT_MEMBER", `${name} was granted scope "${member.scope}", not "${scope}".`, nextStep);
  }
  return member;
}

export function requireOperator({ scope }: { scope: Scope }, action: string): void {
  if (scope === "operator") return;
  throw new Refusal("LEAD_REQUIRED", `Only an operator can ${action}.`, "Ask the lead with send_message.");
}

export function requirePerson({ name }: { name: string }, action: string): void {
  if (name === USER) return;
  throw new Refusal(
    "USER_REQUIRED",
    `Only the person can ${action}.`,
    `Ask "user" to do it with the crewline command.`,
  );
}
