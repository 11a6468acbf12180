import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createBusyPair } from "../worktrees/team.ts";

const withLines = (edits = {}) => Array.from({ length: 20 }, (_, n) => `${edits[n] ?? n}\n`).join("");

test("real edits hold tasks back, and those who change the same lines are told once, and again of the landing", async () => {
  const team = await createBusyPair({}, {}, { "far.txt": withLines(), "near.txt": withLines() });
  const { alice, bob } = team;
  await team.addTasks("a", "b", { task_id: "c", write_scopes: ["near.txt"] });
  await alice.start("a", { "far.txt": withLines({ 0: "alice" }), "near.txt": withLines({ 9: "alice" }) });
  team.git(alice.cwd, "commit", "-qam", "What an author commits counts too");
  await bob.start("b", { "far.txt": withLines({ 19: "bob" }), "near.txt": withLines({ 9: "bob" }) });

  await eventually(async () => expect(await team.events("edits.clashed")).toMatchObject([{ paths: ["near.txt"] }]));
  expect(await bob.call("view_task", { task_id: "c" })).toMatch(/Held back: . \(\w+\) is changing near.txt/);
  await alice.complete({ note: "Line nine is hers" });
  expect(await bob.refused()).toContain("TEAM_MERGE_CONFLICT");

  const notices = (await team.events("notice.sent")).filter(({ kind }) => kind.includes("clash"));
  const to = (name) =>
    notices.filter((notice) => notice.to.includes(name) && !notice.quiet).map(({ content }) => content);
  expect(to("alice")).toEqual([expect.stringMatching(/^bob is changing the same lines .* in: near.txt\./)]);
  expect(to("bob")).toEqual([
    expect.stringMatching(/^alice is changing the same lines/),
    expect.stringMatching(/^a "a" has landed.*near.txt.*Line nine is hers/),
  ]);
  expect(team.git(bob.cwd, "show", /git show (\w+)/.exec(to("bob")[1])[1])).toContain("+alice");
});
