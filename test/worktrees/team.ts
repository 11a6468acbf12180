import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";
import { withFirstCommit, writeFiles } from "./repository.ts";

const TIP = "refs/crewline/main/tip";

export const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** A repository whose teammates are really launched into worktrees, and leave the acting to the test. */
export async function createWorktreeCrew(settings = {}, kinds = {}, files?: Record<string, string>) {
  const crew = await createCrew(settings, kinds);
  const repository = withFirstCommit(crew, files);

  /** With the prompt `!hang` it stays in a turn, as a model does while it works, and gets its mail in results. */
  async function spawn(name: string, prompt?: string) {
    const { cwd } = await crew.spawn(name, prompt, "--isolation=worktree");
    const { CREWLINE_TEAM_JOIN } = crew.transcript(name, "opened").at(-1).env;
    const as = { cwd, env: { CREWLINE_TEAM_JOIN } };
    if (prompt) await crew.entry(name, "prompt");
    let client: ReturnType<typeof connect> | undefined;
    const mcp = () => (client ??= connect(crew, as));
    const call = async (tool: string, args = {}) => (await mcp()).call(tool, args);
    const complete = (args = {}) => call("claim_task", { status: "completed", ...args });
    /** Claims a task, and edits files for it. */
    async function start(task_id: string, edits: Record<string, string> = {}) {
      const shown = await call("claim_task", { task_id });
      writeFiles(cwd, edits);
      return shown;
    }
    return {
      ...as,
      mcp,
      call,
      start,
      complete,
      refused: async (args = {}) => (await mcp()).refused("claim_task", { status: "completed", ...args }),
      does: (id: string, edits: Record<string, string>, args = {}) => start(id, edits).then(() => complete(args)),
      write: (edits: Record<string, string>) => writeFiles(cwd, edits),
      task: (...args: string[]) => crew.ok(["task", ...args], as),
      /** The first prompt that it got with this text in it. */
      prompt: (text: string) =>
        eventually(
          () => crew.transcript(name, "prompt").find(({ prompt }) => prompt.includes(text)) ?? expect.fail(text),
        ),
    };
  }

  /** A task that is given as a string has that as its id and its title. */
  const addTasks = (...tasks: (string | { task_id: string })[]) => {
    const specs = tasks.map((task) => (typeof task === "string" ? { task_id: task } : task));
    return crew.ok(["task", "import", "-"], {
      input: JSON.stringify(specs.map((task) => ({ title: task.task_id, ...task }))),
    });
  };

  return {
    ...crew,
    ...repository,
    spawn,
    addTasks,
    /** The team branch's ref, which follows the journal by a moment, once it shows the last landing. */
    async tip() {
      const { commit } = (await crew.events("change.landed")).at(-1);
      await eventually(() => expect(repository.git(crew.dir, "rev-parse", TIP)).toBe(commit));
      return TIP;
    },
    /** The subjects of the commits up to `revision`, oldest first, without the project's first. */
    subjects: (revision = "HEAD") =>
      repository.git(crew.dir, "log", "--reverse", "--format=%s", revision).split("\n").slice(1),
    /** Every path that any commit up to `revision` has added. */
    pathsEver: (revision = "HEAD") =>
      repository
        .git(crew.dir, "log", "--format=", "--name-only", "--diff-filter=A", revision)
        .split("\n")
        .filter(Boolean)
        .sort(),
  };
}

export async function createPair(...options: Parameters<typeof createWorktreeCrew>) {
  const project = await createWorktreeCrew(...options);
  const [alice, bob] = await Promise.all([project.spawn("alice"), project.spawn("bob")]);
  return { ...project, alice, bob };
}

export async function createBusyPair(...options: Parameters<typeof createWorktreeCrew>) {
  const project = await createWorktreeCrew(...options);
  const [alice, bob] = await Promise.all([project.spawn("alice", "!hang"), project.spawn("bob", "!hang")]);
  return { ...project, alice, bob };
}
