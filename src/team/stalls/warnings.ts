import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { LEAD, USER } from "../roster/state.ts";
import { superiorOf } from "../tasks/guards.ts";
import type { Warning } from "./detector.ts";

const PING_PONG_SEVERITY = new Map<number, Warning["severity"]>([
  [6, "medium"],
  [12, "high"],
]);

/** Tells the lead, or the person when it is critical. Above medium, those involved get a note too. Nothing is stopped. */
function report(draft: Draft, members: readonly string[], warning: Warning): void {
  if (!draft.state.settings.detect_loops) return;
  const { kind, severity } = warning;
  // Whoever is in a loop is awake, so this mail need not wake them.
  const correction = { kind, content: draft.words.loopCorrection(warning), quiet: true, toActor: true };
  if (severity !== "medium") notify(draft, members, correction);
  const judge = severity === "critical" ? USER : members.includes(LEAD) ? superiorOf(LEAD) : LEAD;
  notify(draft, [judge], { kind, content: draft.words.loopReport(members, warning), toActor: true });
}

export function warn(draft: Draft, member: string, warning: Warning): void {
  report(draft, [member], warning);
}

export function warnOfPingPong(draft: Draft): void {
  const { pingPong } = draft.state.stalls;
  const severity = PING_PONG_SEVERITY.get(pingPong?.length ?? 0);
  if (!pingPong || !severity || !draft.events.some((event) => event.type === "message.sent" && !event.broadcast))
    return;
  const pair = [pingPong.from, pingPong.to].sort();
  // A person may talk for as long as they like, and three exchanges with the lead are still a briefing.
  if (pair.some((name) => draft.state.members.get(name)?.human)) return;
  if (severity === "medium" && pair.includes(LEAD)) return;
  report(draft, pair, { kind: "ping-pong", severity, count: pingPong.length });
}
