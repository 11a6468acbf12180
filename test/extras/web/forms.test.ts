import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { join } from "../../support/mcp.ts";
import { createProject, eventually } from "../../support/project.ts";
import { importEvents, serveBoard } from "../../web/board.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("an edit that meets others' changes says who made which, keeps both, and can reopen the task", async () => {
  const project = createProject();
  const [lead, alice] = [await join(project, "lead"), await join(project, "alice")];
  const work = { title: "Work", content: "Old.", write_scopes: ["src"] };
  await lead.call("create_task", { tasks: [work, { title: "Mine" }, { title: "Theirs" }] });
  const board = await serveBoard(project);
  const { form, drawer } = await open(`${board.url}&task=task-1`);
  const saved = async (id) => (await board.get(`task?id=${id}`)).task;

  await press(drawer, "Edit");
  await form.getByLabel("Depends on").fill("task-2");
  await form.getByLabel("Write scopes").fill("src, docs");
  await form.getByLabel("Description").fill("Old. Mine.");
  const theirs = { content: "Old. Theirs.", depends_on: ["task-3"], write_scopes: ["src", "test"] };
  await lead.call("update_task", { task_id: "task-1", ...theirs });
  await press(form, "Save");
  await form.getByLabel("You both changed: Description").selectOption("both");
  await press(form, "Save");
  await form.waitFor({ state: "detached" });
  expect(await saved("task-1")).toMatchObject({
    content: "Old. Theirs.\n\nMine.",
    depends_on: ["task-3", "task-2"],
    write_scopes: ["src", "test", "docs"],
  });

  await drawer.getByRole("link", { name: "task-2" }).click();
  await shows(drawer.getByRole("heading", { level: 2 }), "Mine");
  await press(drawer, "Edit");
  await form.getByLabel("Description").fill("Do it twice");
  await lead.call("update_task", { task_id: "task-2", title: "Renamed" });
  await alice.call("claim_task", { task_id: "task-2" });
  await alice.call("claim_task", { status: "completed" });
  await press(form, "Save");
  await shows(form.getByRole("alert"), "lead changed Title.\nalice: claimed.\nalice: completed.");
  await press(form, "Reopen and save");
  await form.waitFor({ state: "detached" });
  expect(await saved("task-2")).toMatchObject({ title: "Renamed", content: "Do it twice", status: "pending" });
});

test("what was typed outlives Escape, a restart and a lost answer, and is not done twice", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  const { page, region, form } = await open(board.url);
  const title = form.getByLabel("Title");
  const titles = async () => (await project.json(["task", "list"])).tasks.map((task) => task.title);
  async function createAndLoseTheAnswer() {
    await page.route(/create_task/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(form, "Create task");
    await shows(form.getByRole("alert"), "cannot be reached");
  }

  await press(page, "New task");
  await title.fill("Once");
  await page.keyboard.press("Escape");
  await form.waitFor({ state: "detached" });
  await press(page, "New task");
  expect(await title.inputValue()).toBe("Once");
  await createAndLoseTheAnswer();

  board.child.kill();
  await board.done;
  const restarted = await serveBoard(project, undefined, board.url.port);
  await shows(page.locator("main"), "The board was restarted");
  expect(await title.inputValue()).toBe("Once");
  await page.goto(restarted.url.href);
  await press(page, "New task");
  await press(form, "Create task");
  await form.waitFor({ state: "detached" });
  expect(await titles()).toEqual(["Once"]);

  await press(page, "New task");
  await title.fill("Frist");
  await createAndLoseTheAnswer();
  await title.fill("First");
  await press(form, "Create task");
  await shows(form.getByRole("alert"), "had gone through. This version differs");
  await shows(region("Ready"), "Frist");
  expect(await titles()).toEqual(["Once", "Frist"]);
});

test("a refusal speaks of fields and not of tools, and mail does not change its recipient", async () => {
  const project = createProject();
  await project.invite("alice");
  writeFileSync(`${project.dir}/ship.mjs`, 'export default ({ human }) => human("Which version?");');
  const run = project.start(["run", "ship.mjs"]);
  const { page, region, form } = await open((await serveBoard(project)).url);

  await press(page, "New task");
  await form.getByLabel("Title").fill("x".repeat(5_000));
  await press(form, "Create task");
  await shows(form.getByRole("alert"), "Title is ");
  await form.getByLabel("Title").fill("Short");
  await form.getByLabel("Depends on").fill("task-7");
  await press(form, "Create task");
  await shows(form.getByRole("alert"), 'no task "task-7"');
  expect(await form.getByRole("alert").innerText()).not.toMatch(/view_task|tasks\[|TEAM_/);
  await press(form, "Cancel");

  await press(page, "Message alice");
  await form.getByRole("textbox").fill("Only for alice");
  await project.ok(["invite", "alice", "--revoke"]);
  await shows(form.getByLabel("To", { exact: true }), "alice (gone)");
  await press(form, "Send");
  await shows(form.getByRole("alert"), "alice");
  expect(JSON.stringify(await project.log())).not.toContain("Only for alice");
  await press(form, "Cancel");

  await press(region("Waiting for you"), "Answer");
  await form.getByLabel("Your answer").fill("   ");
  await press(form, "Answer");
  await form.locator("textarea:invalid").fill("2.0");
  await press(form, "Answer");
  expect(JSON.parse((await run.done).stdout)).toBe("2.0");
});

test("a double click does one thing, and unread mail is counted in full", async () => {
  const project = createProject();
  const fields = { content: "", depends_on: [], write_scopes: [], assignee: null, reviewers: [] };
  await importEvents(project, [
    { type: "task.created", task_id: "a", title: "Again", ...fields },
    { type: "task.cancelled", task_id: "a", depends_on: [] },
    ...Array.from({ length: 60 }, (_, n) => ({ type: "message.sent", to: ["user"], content: `Letter ${n + 1}.` })),
  ]);
  const board = await serveBoard(project);
  const { page, region, drawer } = await open(board.url);
  /** The second click comes after the page has put another button in the first one's place. */
  async function doubleClick(button, afterFirst) {
    await button.click();
    await afterFirst();
    await page.locator("[aria-disabled]").first().waitFor({ state: "detached" });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }

  const count = region("Waiting for you").locator(".count.urgent");
  await shows(count, "60");
  await doubleClick(page.getByRole("button", { name: "Mark read" }), () => shows(count, "59"));
  await region("Done").getByText("Again").click();
  await doubleClick(drawer.getByRole("button", { name: "Reopen" }), () => shows(drawer, "Take it"));
  await press(drawer, "Close");
  await press(page, "Mark read");
  await shows(count, "58");
  expect(
    (await project.log())
      .slice(62)
      .map(({ type }) => type)
      .filter((type) => /^(mail|task)\./.test(type)),
  ).toEqual(["mail.delivered", "task.reopened", "mail.delivered"]);
});

test("a verdict holds for the work that was seen, and the page says what a vote or a release will do", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_review_rounds=2"]);
  const [lead, alice] = [await join(project, "lead"), await join(project, "alice")];
  await lead.call("create_task", { tasks: [{ title: "Parse", reviewers: ["user", "lead"] }] });
  await alice.call("claim_task");
  await alice.call("claim_task", { status: "completed", note: "First try" });
  const board = await serveBoard(project);
  const { page, region, form, drawer, toast } = await open(board.url);
  const verdict = form.getByLabel("Verdict");
  const { rounds } = await board.get("task?id=task-1");

  await press(region("Waiting for you"), "Review");
  await verdict.selectOption("Pass");
  await lead.call("verify_task", { task_id: "task-1", decision: "fail", feedback: "Too slow" });
  await board.act("verify_task", { task_id: "task-1", decision: "pass", seen: rounds[0].seq });
  await alice.call("claim_task", { status: "completed", note: "Second try" });
  await shows(form, "handed in again", "Second try", "Too slow");
  expect(await verdict.inputValue()).toBe("");
  const stale = await board.act("verify_task", { task_id: "task-1", decision: "pass", seen: rounds[0].seq });
  expect(stale.message).toContain("handed in again");

  await verdict.selectOption("Send back");
  await page.keyboard.press("Escape");
  await form.waitFor({ state: "detached" });
  await press(region("Waiting for you"), "Review");
  await shows(form, "This is the last round", "does not go back to alice");
  await press(form, "Submit review");
  await shows(form, "Say what should change");
  await form.getByLabel("Feedback").fill("Still slow");
  await press(form, "Submit review");
  await shows(toast, "it is escalated");

  await region("In review").getByText("Parse").click();
  await press(drawer, "Release task");
  await shows(form, "calls off its review and discards its 1 vote");
  await page.keyboard.press("Escape");
  await eventually(async () => expect((await board.get("task?id=task-1")).task.votes).toHaveLength(1));
});
