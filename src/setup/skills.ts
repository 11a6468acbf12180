import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crewlineCommand, packageRoot } from "../installation.ts";
import { type Change, readText } from "./files.ts";

/** Codex shows a model only a skill's name, so the names say what they are for. */
export const SKILLS = { member: "crewline-work-as-teammate", operator: "crewline-lead-a-team" } as const;

export type Goal = "installed" | "removed";

export function skillText(name: string): string {
  return readFileSync(join(packageRoot(), "skills", name, "SKILL.md"), "utf8").replaceAll("\r\n", "\n");
}

/** Registered from a checkout or a project's node_modules, Crewline is on no PATH. */
function whereItIs(): string {
  const { command, args } = crewlineCommand();
  return `\nIf \`crewline\` is not on the PATH, run \`${command}\` with \`${args[0]}\` in its place.\n\n`;
}

/** The last line holds a digest of the rest, which tells a copy of any version from one that the user has edited. */
function stamped(skill: string): string {
  const digest = createHash("sha256").update(skill).digest("hex").slice(0, 12);
  return `${skill}<!-- crewline install ${digest} -->\n`;
}

function isEdited(copy: string): boolean {
  const text = copy.replaceAll("\r\n", "\n");
  return text !== stamped(text.slice(0, text.lastIndexOf("\n", text.length - 2) + 1));
}

export function skillChanges(folder: string, goal: Goal): Change[] {
  return Object.values(SKILLS).map((name) => {
    const path = join(folder, name, "SKILL.md");
    const before = readText(path);
    if (before !== undefined && isEdited(before))
      return { path, before, after: before, details: ["It has your edits."] };
    return {
      path,
      before,
      after: goal === "installed" ? stamped(skillText(name) + whereItIs()) : undefined,
      details: [],
    };
  });
}
