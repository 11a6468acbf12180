import { expect, onTestFinished } from "vitest";
import { createProject, eventually, type Project } from "../../support/project.ts";
import { withTeammates } from "../../teammates/crew.ts";
import { startFarHost } from "./far-host.ts";

/** Leaves a process that has lost its parent, has a session of its own and ignores SIGTERM. */
export const LEAVE_ORPHAN = `(setsid sh -c 'trap "" TERM HUP; exec sleep 7777' >/dev/null 2>&1 &)`;

/** A team whose kinds `claude`, `codex`, `gemini` and `kinds` run in the project of a far host. */
export async function createRemoteCrew(kinds: Record<string, object> = {}, project: Project = createProject()) {
  const far = await startFarHost(project.root);
  const crew = withTeammates(project);
  // Test hooks run last first, and the team must stop while its far host is still there.
  onTestFinished(async () => void (await project.run(["stop"])));
  project.env.PATH = `${far.bin}:/usr/bin:/bin`;
  const all: Record<string, object> = { claude: {}, codex: {}, gemini: {}, ...kinds };
  const clis = Object.entries(all).map(([name, kind]) => [name, { ssh: "far", cwd: "~/../project", ...kind }]);
  await crew.ok(["init", `--set=clis=${JSON.stringify(Object.fromEntries(clis))}`]);
  return {
    ...crew,
    far,
    model: far.sandbox.model,
    /** Waits for a process on the far host whose command line begins like this. */
    running: (start: string) =>
      eventually(() => far.processes().find(({ line }) => line.startsWith(start)) ?? expect.unreachable(start)),
    deserted: () => eventually(() => expect(far.processes()).toEqual([])),
  };
}
