import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { createProject, eventually, type Project } from "../support/project.ts";

const AGENT = fileURLToPath(new URL("acp-agent.mjs", import.meta.url));

function ps(field: string, pid: number) {
  try {
    return execFileSync("ps", ["-o", `${field}=`, "-p", String(pid)], { encoding: "utf8" }).trim();
  } catch {
    return "";
  }
}

export const isAlive = (pid: number) => /^[^Z]/.test(ps("stat", pid));
/** A launched CLI's parent is its supervisor. */
export const parentOf = (pid: number) => Number(ps("ppid", pid));

/** Holds them all still first, so that none can notice another's death and be gone before its own turn. */
export function killAtOnce(pids: number[]) {
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of pids) process.kill(pid, signal);
}

/** Ways to look at a project's launched teammates. They are stopped when the test ends. */
export function withTeammates(project: Project) {
  project.onCleanup(() => project.run(["stop"]));
  const member = async (name: string) => (await project.json(["members"])).members.find((each) => each.name === name);
  const events = async (type: string) => (await project.log()).filter((event) => event.type === type);
  return {
    ...project,
    member,
    events,
    notices: async (kind: string) => (await events("notice.sent")).filter((notice) => notice.kind === kind),
    /** Waits until the member has this status and, unless told otherwise, no unread mail. */
    reaches: (name: string, status: string, expected: object = { unread: 0 }) =>
      eventually(async () => {
        const found = await member(name);
        expect(found).toMatchObject({ status, ...expected });
        return found;
      }),
  };
}

/** A project whose kind `agent` is acp-agent.mjs. */
export async function createCrew(settings: Record<string, unknown> = {}, kinds: Record<string, object> = {}) {
  const project = withTeammates(createProject());
  const agent = { driver: "acp", command: process.execPath, args: [AGENT], env: { TRANSCRIPTS: project.root } };
  const clis = JSON.stringify({ ...kinds, agent: { ...agent, ...kinds.agent } });
  // By default a stop gives a CLI one second to end its turn, and one that is slower gets the turn's mail again.
  const all = { disposal_timeout_ms: 60_000, ...settings, clis };
  await project.ok(["init", ...Object.entries(all).map(([name, value]) => `--set=${name}=${value}`)]);

  /** The entries of a member's transcript that have this field. */
  function transcript(name: string, field: string) {
    const file = join(project.root, `${name}.jsonl`);
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter((entry) => field in entry);
  }

  return {
    ...project,
    agent,
    transcript,
    prompts: (name: string): string[] => transcript(name, "prompt").map(({ prompt }) => prompt),
    /** Waits for the nth entry with this field. */
    entry: (name: string, field: string, index = 0) =>
      eventually(() => transcript(name, field)[index] ?? expect.unreachable(`${name} has no ${field} ${index}`)),
    spawn: (name: string, prompt?: string, ...flags: string[]) =>
      project.json(["spawn", name, "--cli=agent", ...(prompt ? [`--prompt=${prompt}`] : []), ...flags]),
    fault: (name: string, isOn = true) => (isOn ? writeFileSync : rmSync)(join(project.root, name), isOn ? "" : {}),
  };
}
