import type { Draft } from "../draft.ts";
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import type { TeamState } from "../state.ts";
import { releaseTasksOf } from "../tasks/release.ts";
import { reviews } from "../tasks/task.ts";
import { quote } from "../text.ts";
import { findMember, isTeammate, presentMembers } from "./lookup.ts";
import { LEAD, type Member, type Scope, SYSTEM, USER } from "./state.ts";

/** Stands among a task's reviewers until the scheduler picks one whose vendor is not the author's. */
export const OTHER_VENDOR = "other-vendor";

export const RESERVED_NAMES = [USER, SYSTEM, OTHER_VENDOR, "all", "none"];

export function checkName(name: string): void {
  if (RESERVED_NAMES.includes(name)) {
    throw new Refusal("INVALID_MEMBER_NAME", `${quote(name)} is a reserved name.`, "Choose another.");
  }
  if (name.length > LIMITS.name || !/^[a-z][a-z0-9-]*$/.test(name)) {
    throw new Refusal(
      "INVALID_MEMBER_NAME",
      `${quote(name)} is not a member name.`,
      `Use up to ${LIMITS.name} lower-case letters, digits and hyphens, starting with a letter.`,
    );
  }
}

export interface Profile {
  scope?: Scope;
  human?: boolean;
  plan_first?: boolean;
  description?: string;
}

/** Adds a member, brings one back, or changes its profile. What `profile` leaves out stays as it is. */
export function join(draft: Draft, name: string, profile: Profile): Member {
  const { state } = draft;
  checkName(name);
  if (name === LEAD && profile.scope === "member") {
    throw new Refusal("INVALID_ARGUMENT", "The lead always has operator scope.", "Leave the scope out.");
  }
  const known = state.members.get(name);
  const before = known?.left ? undefined : known;
  const teammates = presentMembers(state).filter(isTeammate).length;
  if (!before && teammates >= state.settings.max_members) {
    throw new Refusal(
      "MEMBER_LIMIT",
      `${name} would be teammate ${teammates + 1}; the limit is ${state.settings.max_members}.`,
      "Shut one down, or raise it: crewline init --set max_members=N",
    );
  }
  const {
    scope = before?.scope ?? "member",
    human = before?.human ?? false,
    plan_first = before?.planFirst ?? false,
    description = before?.description ?? "",
  } = profile;
  const isSame =
    scope === before?.scope &&
    human === before.human &&
    plan_first === before.planFirst &&
    description === before.description;
  if (!isSame) draft.emit({ type: "member.joined", member: name, scope, human, plan_first, description });
  return findMember(state, name);
}

function refuseLaunched(member: Member | undefined): void {
  if (!member?.run || member.left) return;
  throw new Refusal(
    "MEMBER_NAME_TAKEN",
    `${member.name} is a launched teammate.`,
    `Shut it down first: crewline shutdown ${member.name}`,
  );
}

/** Whether a descriptor for this name would give more than that of a new, plain member. */
export function wouldEmpower(state: TeamState, name: string, { scope }: Profile): boolean {
  return (
    scope === "operator" ||
    state.members.get(name)?.left === false ||
    state.board.all().some((task) => reviews(task, name))
  );
}

/** Grants a token. A member has one token, so inviting it again retires the earlier descriptor. */
export function invite(draft: Draft, name: string, profile: Profile, tokenHash: string): Member {
  refuseLaunched(draft.state.members.get(name));
  join(draft, name, profile);
  draft.emit({ type: "member.granted", member: name, token_hash: tokenHash });
  return findMember(draft.state, name);
}

/** Takes a teammate off the roster and frees its tasks, whose ids it returns. */
export function leave(draft: Draft, name: string): string[] {
  draft.emit({ type: "member.left", member: name });
  return releaseTasksOf(draft, name);
}

export function revoke(draft: Draft, name: string): { member: string; released: string[] } {
  const member = findMember(draft.state, name);
  checkName(member.name);
  refuseLaunched(member);
  if (member.tokenHash) draft.emit({ type: "member.revoked", member: member.name });
  return { member: member.name, released: isTeammate(member) && !member.left ? leave(draft, member.name) : [] };
}
