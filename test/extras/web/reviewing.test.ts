import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { serveBoard } from "../../web/board.ts";
import { createWorktreeCrew, read } from "../../worktrees/team.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("a change is watched, sent back with line comments by keyboard, compared, landed and merged", async () => {
  const crew = await createWorktreeCrew({ check_sandbox: false });
  const gate = join(crew.root, "gate");
  await crew.ok([
    "init",
    "--set",
    `check_command=while [ -e '${gate}' ]; do sleep 0.05; done; ! grep -n frog *.txt && echo No frogs`,
  ]);
  const alice = await crew.spawn("alice");
  await crew.addTasks({ task_id: "poem", content: "Three lines", reviewers: ["user"] });
  await alice.start("poem", { "poem.txt": "A heron stands\n" });
  const board = await serveBoard(crew);
  const { page, region, form, drawer, toast } = await open(`${board.url}&task=poem`);
  const { keyboard } = page;
  const waiting = region("Waiting for you");
  const lines = (kind: string, expected: string[]) =>
    eventually(async () => expect(await form.locator(`.line.${kind} code`).allInnerTexts()).toEqual(expected));

  await press(drawer, "Changes");
  await lines("added", ["A heron stands"]);
  alice.write({ "poem.txt": "A <b>frog</b>\n" });
  await alice.refused();
  await shows(form, "The last check failed: it exited with 1", "poem.txt:1:A <b>frog</b>");
  alice.write({ "poem.txt": "A heron stands\nin <b>cold</b> water\n" });
  await lines("added", ["A heron stands", "in <b>cold</b> water"]);
  await alice.complete({ note: "Two will do" });
  await shows(form, "Three lines", "Two will do", "Passed on exactly this change", "Submit review");
  await form.getByText("The last check passed").click();
  await shows(form, "No frogs");

  await form.getByRole("button", { name: "Comment on poem.txt:1" }).focus();
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await page.locator("textarea:focus").waitFor();
  await keyboard.type("No markup");
  await keyboard.press("Tab");
  await keyboard.press("Tab");
  await keyboard.type("One line is missing");
  await keyboard.press("Tab");
  await keyboard.type("S");
  await keyboard.press("Control+Enter");
  await shows(toast, "goes back to alice");
  const { prompt } = await alice.prompt("No markup");
  expect(prompt).toMatch(/One line is missing\s+poem.txt:2\n.*cold.* water\nNo markup/);

  await alice.does("poem", { "poem.txt": "A heron stands\nin cold water\nand waits\n" }, { note: "Three now" });
  await press(waiting, "Review");
  await shows(form, "Round 2", "Three now", "No markup");
  await lines("added", ["A heron stands", "in cold water", "and waits"]);
  await form.getByLabel("Compare").selectOption("Since round 1");
  await lines("removed", ["in <b>cold</b> water"]);
  await lines("added", ["in cold water", "and waits"]);

  // With other work landed first, this change is checked again, and the gate holds it in the queue.
  await crew.addTasks("title");
  await (await crew.spawn("bob")).does("title", { "title.txt": "Winter\n" });
  writeFileSync(gate, "");
  await form.getByLabel("Verdict").selectOption("Pass");
  await press(form, "Submit review");
  await shows(region("Team branch"), "Landing, in this order", "poem", "1 landed task is not merged into main");
  await press(page, "Review and merge");
  await press(form, "Merge into main");
  await shows(form.getByRole("alert"), "would also take poem");
  rmSync(gate);
  await shows(form, "has moved while you had this open", "2 files", "Winter", "and waits");
  expect(await crew.ok(["status"])).toContain("2 landed tasks are not merged into main (crewline merge)");

  await form.getByLabel("Commit message").fill("Add a poem");
  writeFileSync(join(crew.dir, "title.txt"), "Mine\n");
  await press(form, "Merge into main");
  await shows(form.locator(".problem"), "uncommitted changes", "Commit or stash those");
  rmSync(join(crew.dir, "title.txt"));
  await press(form, "Merge into main");
  await shows(toast, "Merged title, poem into main");
  expect([crew.subjects(), read(crew.dir, "title.txt")]).toEqual([["Add a poem"], "Winter\n"]);
  expect(await crew.ok(["report"])).toMatch(/Branch: 2 tasks merged[\s\S]*poem +merged +alice .* 2 /);

  await region("Done").getByText("poem").first().click();
  await press(drawer, "Changes");
  await lines("added", ["A heron stands", "in cold water", "and waits"]);
  expect(await page.locator("b").count()).toBe(0);

  await page.goto(`${board.url}&view=events`);
  await shows(region("Events"), "change.landed", "by alice (round 2)");
  expect(await region("Events").textContent()).not.toMatch(/_task|turn\.started|[0-9a-f]{40}/);
});
