import { mailIn } from "./checker/mail.ts";
import { askedBy, storedBy } from "./checker/writes.ts";
import type { Fault, History } from "./harness/history.ts";

/** How hard a round was. */
export function figuresOf({ calls, events, supervisorFaults }: History) {
  const faults = (fault: Fault) => calls.filter((call) => call.fault === fault);
  const turns = (outcome: string) => events.filter((e) => e.type === "turn.ended" && e.outcome === outcome).length;
  const stored = new Set(events.map(storedBy));
  const retried = new Set(calls.filter(({ text }) => text.startsWith("Sent ")).map(askedBy));
  const unanswered = faults("kill").filter(({ outcome }) => outcome === "unknown");
  const shown = calls.flatMap(({ member, text }) =>
    mailIn(text).map(({ seq, offset }) => `${member} ${seq} ${offset}`),
  );
  return {
    calls: calls.length,
    events: events.length,
    kills: faults("kill").length,
    killsBeforeTheAnswer: unanswered.length,
    killsBetweenCommitAndAnswer: unanswered
      .map(askedBy)
      .filter((write) => write && stored.has(write) && !retried.has(write)).length,
    pauses: faults("pause").length,
    cancelledCalls: faults("cancel").length,
    teammateKills: turns("failed"),
    supervisorKills: supervisorFaults.kills,
    supervisorPauses: supervisorFaults.pauses,
    turnsCut: turns("cut"),
    turnsCompleted: turns("completed"),
    claims: events.filter(({ type }) => type === "task.claimed").length,
    mailShown: shown.length,
    mailShownAgain: shown.length - new Set(shown).size,
  };
}
