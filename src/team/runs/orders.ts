import type { Draft } from "../draft.ts";
import { messageId } from "../mail/envelope.ts";
import { checkMessageSize, markDelivered, notify } from "../mail/rules.ts";
import { hasWakingMail } from "../mail/state.ts";
import { Refusal } from "../refusal.ts";
import { presentMember, requireOperator } from "../roster/lookup.ts";
import { join, type Profile } from "../roster/rules.ts";
import { LEAD, type Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { chooseModel } from "./models.ts";
import { isLaunched, type Launch, type Launched, launchedMembers, type ModelChoice, type Order } from "./state.ts";
import { limitReached } from "./status.ts";
import { usageLimitOf } from "./usage-limits.ts";
import { remedyFor, whoseLimit } from "./words.ts";

// What operators ask of launched members. The supervisor reads it from the journal and carries it out.

export function ofRun({ name, run }: Launched): { member: string; run: number } {
  return { member: name, run: run.id };
}

export function launchedMember(state: TeamState, name: string): Launched {
  const member = presentMember(state, name);
  if (isLaunched(member)) return member;
  throw new Refusal("INVALID_TARGET", `${member.name} was not launched by Crewline.`, "Mail it instead.");
}

export interface Spawn extends Pick<Profile, "description" | "plan_first"> {
  name: string;
  launch: Launch;
  prompt?: string;
}

/** A name that is spawned again is a new teammate. Orders that the old one never read are not meant for it. */
function skipOldMail(draft: Draft, me: Member, old: Member): void {
  markDelivered(draft, old.name, { after: old.mailbox.last, offset: 0 });
  if (!hasWakingMail(old)) return;
  const content = draft.words.mailSkipped(old.name, messageId(old.mailbox.last));
  notify(draft, [me.name], { kind: "mail-skipped", content, quiet: true, toActor: true });
}

export function requestRun(draft: Draft, me: Member, { name, launch, prompt, ...profile }: Spawn): Launched {
  const { state } = draft;
  requireOperator(me, "spawn a teammate");
  const known = state.members.get(name);
  if (name === LEAD || (known && !known.left && known.run?.phase !== "failed")) {
    throw new Refusal("MEMBER_NAME_TAKEN", `${name} is in the team already.`, "Mail it, or choose another name.");
  }
  if (launch.bridged && profile.plan_first) {
    throw new Refusal("INVALID_ARGUMENT", `${launch.cli} has no tools to submit a plan with.`, "Leave plan_first out.");
  }
  checkMessageSize(state, prompt ?? "");
  const choice = chooseModel(state, launch.cli, launch);
  if (known) skipOldMail(draft, me, known);
  join(draft, name, { ...profile, scope: "member", human: false });
  draft.emit({ type: "run.requested", member: name, run: state.seq + 1, launch: { ...launch, ...choice }, prompt });
  const member = launchedMember(state, name);
  if (state.board.activeOf(name).length > 0) {
    draft.emit({ type: "run.renewed", ...ofRun(member), reason: "respawned" });
    notify(draft, [name], { kind: "carry-on", content: draft.words.carryOn });
  }
  const limit = limitReached(state, member.run);
  if (!limit) return member;
  throw new Refusal("BUDGET_SPENT", `${whoseLimit(name, limit)} has reached ${limit}.`, remedyFor(limit));
}

const URGENCY: Order[] = ["interrupt", "shutdown", "kill"];

/** Gives the order, unless it would change nothing. Returns the member as it was. */
export function order(draft: Draft, me: Member, name: string, kind: Order): Launched {
  requireOperator(me, "control a teammate");
  const member = launchedMember(draft.state, name);
  const { order: earlier, turn } = member.run;
  const isNews = !earlier || URGENCY.indexOf(kind) > URGENCY.indexOf(earlier.kind);
  if (isNews && (kind !== "interrupt" || turn)) draft.emit({ type: "run.ordered", ...ofRun(member), order: kind });
  return member;
}

export function setModel(draft: Draft, me: Member, name: string, asked: ModelChoice): Launched {
  requireOperator(me, "change a teammate's model");
  const member = launchedMember(draft.state, name);
  const { cli, model, endpoint, effort, isHeldBack } = member.run;
  const picked = asked.model === undefined ? { model, endpoint } : chooseModel(draft.state, cli, asked);
  draft.emit({ type: "run.model_set", ...ofRun(member), choice: { ...picked, effort: asked.effort ?? effort } });
  // A limit may be on one model only.
  if (isHeldBack || usageLimitOf(draft.state, member.run)) draft.emit({ type: "run.retried", ...ofRun(member) });
  return launchedMember(draft.state, name);
}

export function stopTeam(draft: Draft): void {
  const { state } = draft;
  // The person can attach to a member of a team that is stopped already.
  const isAttached = launchedMembers(state).some(({ run }) => run.attachment);
  if (!state.runtime.isStopped || isAttached) draft.emit({ type: "team.stopped" });
}

/** Ends a stop, as any new work does, and also wakes the members that an earlier lead left. */
export function resumeTeam(draft: Draft): void {
  const { state } = draft;
  if (state.runtime.isStopped || launchedMembers(state).some(({ run }) => run.isDormant))
    draft.emit({ type: "team.resumed" });
}
