import { Refusal } from "../refusal.ts";
import { presentMember } from "../roster/lookup.ts";
import { checkName, OTHER_VENDOR } from "../roster/rules.ts";
import type { TeamState } from "../state.ts";
import { didYouMean, quote } from "../text.ts";
import type { Reviewer } from "./task.ts";

const ROLES = ["verifier", "challenger", "inspector"] as const;

/** Turns a typed name into the one that a task stores, or refuses it. */
export type Naming = (state: TeamState, typed: string) => string;

export const presentName: Naming = (state, typed) => presentMember(state, typed).name;

/** Also takes the name of someone who is yet to be spawned, unless it looks like a member's name misspelt. */
export const expectedName: Naming = (state, typed) => {
  const name = typed.replace(/^@/, "").toLowerCase();
  const stem = (each: string): string => each.replace(/\d/g, "");
  const others = [...state.members.keys()].filter((each) => stem(each) !== stem(name));
  if (state.members.has(name) || didYouMean(name, others)) return presentName(state, typed);
  checkName(name);
  return name;
};

/** Reads `name` or `name:role`. */
export function parseReviewers(state: TeamState, entries: readonly string[], naming: Naming): Reviewer[] {
  const reviewers = new Map<string, Reviewer>();
  for (const entry of entries) {
    const [typedName = "", typedRole = "verifier", ...extra] = entry.split(":").map((part) => part.trim());
    const name = typedName.toLowerCase() === OTHER_VENDOR ? OTHER_VENDOR : naming(state, typedName);
    const role = ROLES.find((each) => each === typedRole.toLowerCase());
    if (!role || extra.length > 0 || (reviewers.get(name)?.role ?? role) !== role) {
      const nextStep = `Name each reviewer once, as name or name:role, with the role ${ROLES.join(", ")}.`;
      throw new Refusal("INVALID_ARGUMENT", `Cannot use the reviewer ${quote(entry)}.`, nextStep);
    }
    reviewers.set(name, { name, role });
  }
  return [...reviewers.values()];
}
