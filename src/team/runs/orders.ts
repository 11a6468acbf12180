import type { Draft } from "../draft.ts";
import { checkMessageSize } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { presentMember, requireOperator } from "../roster/lookup.ts";
import { join, type Profile } from "../roster/rules.ts";
import { LEAD, type Member } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { chooseModel } from "./models.ts";
import { isLaunched, type Launch, type Launched, type ModelChoice, type Order } from "./state.ts";
import { limitReached } from "./status.ts";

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
  join(draft, name, { ...profile, scope: "member", human: false });
  draft.emit({ type: "run.requested", member: name, run: state.seq + 1, launch: { ...launch, ...choice }, prompt });
  const member = launchedMember(state, name);
  const limit = limitReached(state, member.run);
  if (!limit) return member;
  throw new Refusal(
    "BUDGET_SPENT",
    `The team has reached ${limit}.`,
    `The person can raise it: crewline init --set ${limit}=N`,
  );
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
  if (isHeldBack) draft.emit({ type: "run.retried", ...ofRun(member) });
  return launchedMember(draft.state, name);
}

export function stopTeam(draft: Draft): void {
  if (!draft.state.runtime.isStopped) draft.emit({ type: "team.stopped" });
}

/** Any new work does this too. */
export function resumeTeam(draft: Draft): void {
  if (draft.state.runtime.isStopped) draft.emit({ type: "team.resumed" });
}
