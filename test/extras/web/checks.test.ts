import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { serveBoard } from "../../web/board.ts";
import { createWorktreeCrew } from "../../worktrees/team.ts";

const SECRET = "correct-horse-battery-staple";

test("a change's last check is shown without secrets to those on the task, and a merge takes only what was seen", async () => {
  const check_command = 'echo "$SHOP_TOKEN" sk-0123456789abcdefghijklmn; cat ./*.txt; ! grep -q red ./*.txt';
  const crew = await createWorktreeCrew({ check_sandbox: false, check_command });
  crew.env.SHOP_TOKEN = SECRET;
  const [alice, pat] = await Promise.all([crew.spawn("alice"), crew.invite("pat", "--human")]);
  await crew.addTasks("paint");
  const [board, patsBoard] = await Promise.all([serveBoard(crew), serveBoard(crew, pat)]);
  expect(await board.get("check?id=paint")).toEqual({});

  await alice.start("paint", { "a.txt": "red\n" });
  expect(await alice.refused()).not.toContain(SECRET);
  const failed = { failure: "exited with 1", output: "*** sk-***\nred", time: expect.any(String) };
  expect(await board.get("check?id=paint")).toEqual({ check: failed });
  expect(await patsBoard.get("check?id=paint")).toMatchObject({ code: "TEAM_LEAD_REQUIRED" });

  alice.write({ "a.txt": "green\n" });
  await alice.complete();
  expect((await board.get("check?id=paint")).check).toEqual({ output: "*** sk-***\ngreen", time: expect.any(String) });

  // The task lands a second time, so the list of landed tasks stays the same.
  const landings = (count: number) =>
    eventually(async () => expect(await crew.events("change.landed")).toHaveLength(count));
  await landings(1);
  const { tips: seen } = await board.get("live?once=true");
  await board.act("update_task", { task_id: "paint", action: "reopen" });
  await alice.does("paint", { "a.txt": "blue\n" });
  await landings(2);
  expect((await board.act("merge_work", { seen })).message).toContain("has moved");
  expect(crew.subjects()).toEqual([]);
});
