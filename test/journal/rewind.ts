import { expect } from "vitest";
import { join } from "../support/mcp.ts";
import { eventually, type Project } from "../support/project.ts";

/** Sets a journal back by two commits, twice, under a running server. `copy` returns the way to go back to now. */
export async function expectToSurviveRewinds(project: Project, copy: () => Promise<() => Promise<unknown>>) {
  const alice = await join(project, "alice");
  await project.ok(["task", "create", "Kept"]);
  const losePair = async () => {
    const goBack = await copy();
    for (const title of ["Phantom one", "Phantom two"]) await project.ok(["task", "create", title]);
    expect(await alice.call("view_task")).toContain("Phantom two");
    return goBack;
  };

  // The server writes first.
  await (await losePair())();
  await alice.call("send_message", { to: "lead", content: "After" });
  expect(await project.ok(["export"])).toContain("After");

  // Others write first, and take the journal past the server's position.
  const goBack = await losePair();
  const follower = project.start(["log", "--follow"]);
  await eventually(() => expect(follower.output.stdout).toContain("Phantom two"));
  await goBack();
  for (const title of ["Real one", "Real two", "Real three"]) await project.ok(["task", "create", title]);
  const board = await alice.call("view_task");
  expect(board).toMatch(/Kept.*Real one.*Real two.*Real three/s);
  expect(board).not.toContain("Phantom");
  expect(await follower.done).toMatchObject({ code: 1, stderr: expect.stringMatching(/^TEAM_JOURNAL_REWOUND/) });
}
