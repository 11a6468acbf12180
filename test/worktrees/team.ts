import { expect } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";
import { withFirstCommit } from "./repository.ts";

/** A repository whose teammates are really launched into worktrees, and leave the acting to the test. */
export async function createWorktreeCrew(...options: Parameters<typeof createCrew>) {
  const crew = await createCrew(...options);

  async function spawn(name: string) {
    const { cwd } = await crew.spawn(name, undefined, "--isolation=worktree");
    const { CREWLINE_TEAM_JOIN } = crew.transcript(name, "opened").at(-1).env;
    const as = { cwd, env: { CREWLINE_TEAM_JOIN } };
    return {
      ...as,
      task: (...args: string[]) => crew.ok(["task", ...args], as),
      /** The first prompt that it got with this text in it. */
      prompt: (text: string) =>
        eventually(
          () => crew.transcript(name, "prompt").find(({ prompt }) => prompt.includes(text)) ?? expect.fail(text),
        ),
    };
  }

  const addTasks = (...tasks: object[]) =>
    crew.ok(["task", "import", "-"], { input: JSON.stringify(tasks.map((task) => ({ title: "Work", ...task }))) });

  return { ...crew, ...withFirstCommit(crew), spawn, addTasks };
}
