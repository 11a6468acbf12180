import { SKILLS, skillText } from "../src/setup/skills.ts";

/** The folders under skills/ are the source. The copies at the top are for agents that are handed a single file. */
export function skillCopies(): Record<string, string> {
  return Object.fromEntries(Object.entries(SKILLS).map(([scope, name]) => [`SKILL_${scope}.md`, skillText(name)]));
}
