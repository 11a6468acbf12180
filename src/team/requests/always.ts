import { configure } from "../configure.ts";
import type { Draft } from "../draft.ts";
import { Refusal } from "../refusal.ts";
import { requirePerson } from "../roster/lookup.ts";
import type { Member } from "../roster/state.ts";
import { type StandingRule, standingRule } from "../runs/settings.ts";
import type { Settings } from "../settings.ts";
import { decideRequest } from "./decide.ts";
import type { Request } from "./state.ts";

interface Asked {
  text: string;
  unsandboxed?: boolean;
  command?: string;
  host?: string;
}

/** What "always allow" would mean for a request. It covers no more than the person was shown. */
export function standingRuleFor(cli: string, { text, unsandboxed, command, host }: Asked): StandingRule | undefined {
  const isShown = (part: string | undefined): boolean => Boolean(part && text.includes(part));
  if (isShown(host)) return standingRule.safeParse({ cli, host }).data;
  return unsandboxed && isShown(command) ? standingRule.safeParse({ cli, command }).data : undefined;
}

function isSame(a: StandingRule, b: StandingRule | undefined): boolean {
  return a.cli === b?.cli && a.command === b.command && a.host === b.host;
}

export function isAlwaysAllowed({ always_allowed }: Settings, rule: StandingRule): boolean {
  return always_allowed.some((each) => isSame(each, rule));
}

/** Approves a request, the same one from anybody else who is waiting, and the same one from now on. */
export function approveAlways(draft: Draft, me: Member, id: string, feedback: string): Request {
  requirePerson(me, "allow something always");
  const request = decideRequest(draft, me, id, true, feedback);
  const { rule } = request;
  if (!rule) {
    const cause = `${id} is not for a host, nor for a command that can be stored, so it cannot be allowed always.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Approve it this once.");
  }
  const others = draft.state.settings.always_allowed.filter((each) => !isSame(each, rule));
  configure(draft, { always_allowed: [...others, rule] });
  for (const other of [...draft.state.requests.values()]) {
    if (isSame(rule, other.rule)) decideRequest(draft, me, other.id, true, "");
  }
  return request;
}
