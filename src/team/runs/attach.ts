import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { Refusal } from "../refusal.ts";
import { requirePerson } from "../roster/lookup.ts";
import { type Member, SYSTEM } from "../roster/state.ts";
import { awaitsAuthor } from "../tasks/task.ts";
import { launchedMember, ofRun } from "./orders.ts";
import { isLaunched, type Run, type Usage } from "./state.ts";
import { limitReached } from "./status.ts";
import { announcePause } from "./turns.ts";

// While the person has a member's conversation open in a terminal, the supervisor runs no process for that member.

/** Kept by the `crewline attach` that has the conversation open. */
export function attachLock(member: string): string {
  return `attach.${member}`;
}

/**
 * `tree` will mark the processes in the terminal, so that the supervisor can end them if the command is killed.
 * Returns the event's number.
 */
export function attach(draft: Draft, me: Member, name: string, tree: NonNullable<Run["tree"]>): number {
  requirePerson(me, "attach to a teammate");
  const member = launchedMember(draft.state, name);
  const { phase, conversation, order } = member.run;
  if (phase === "failed" || (order && order.kind !== "interrupt")) {
    throw new Refusal("INVALID_TARGET", `${member.name} has failed or is shutting down.`, "Spawn it again first.");
  }
  if (!conversation) {
    throw new Refusal("INVALID_TARGET", `${member.name} has no conversation yet.`, "Mail it first, to begin one.");
  }
  return draft.emit({ type: "run.attached", ...ofRun(member), tree }).seq;
}

export function detach(draft: Draft, name: string, mark: string, usage?: Usage): void {
  const member = draft.state.members.get(name);
  if (!isLaunched(member) || member.run.attachment?.mark !== mark) return;
  const limitBefore = limitReached(draft.state, member.run);
  draft.emit({ type: "run.detached", ...ofRun(member), usage }, SYSTEM);
  announcePause(draft, name, limitBefore);
  if (!draft.state.board.activeOf(name).some(awaitsAuthor)) return;
  notify(draft, [name], { kind: "carry-on", content: draft.words.personLeft });
}
