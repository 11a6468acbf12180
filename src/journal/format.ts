import { Refusal } from "../team/refusal.ts";

/**
 * The format of journals and of exports. A release that adds a type of event raises it, so that earlier releases refuse
 * what they would misread. Each store has one migration for each format.
 */
export const FORMAT = 2;

export function refuseNewerFormat(format: number): void {
  if (format <= FORMAT) return;
  const cause = `The journal has format ${format}; this Crewline reads up to ${FORMAT}.`;
  throw new Refusal("JOURNAL_NEWER", cause, "Upgrade Crewline, and restart any server that is still running.");
}
