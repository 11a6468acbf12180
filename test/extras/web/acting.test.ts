import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { join } from "../../support/mcp.ts";
import { createProject, eventually } from "../../support/project.ts";
import { createCrew, isAlive } from "../../teammates/crew.ts";
import { serveBoard } from "../../web/board.ts";
import { loadWithStoppedClock, press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("a task is created, opened and mail is sent by keyboard alone", async () => {
  const project = createProject();
  const { page, region, form, drawer } = await open((await serveBoard(project)).url);
  const { keyboard } = page;
  await shows(page.locator("main"), "No tasks yet");
  await keyboard.press("n");
  await form.waitFor();
  await keyboard.type("Mend the fence");
  await keyboard.press("Enter");
  await shows(region("Ready"), "Mend the fence");
  await form.waitFor({ state: "detached" });

  await keyboard.press("/");
  await keyboard.type("mend");
  const focusedCard = page.locator(".card:focus");
  for (let stops = 0; stops < 5 && (await focusedCard.count()) === 0; stops++) await keyboard.press("Tab");
  await keyboard.press("Enter");
  await shows(drawer, "Mend the fence", "user · Created");
  await keyboard.press("Escape");
  await drawer.waitFor({ state: "detached" });
  await shows(focusedCard, "Mend the fence");

  await keyboard.press("m");
  await form.waitFor();
  await keyboard.type("Start now");
  await keyboard.press("Control+Enter");
  await shows(page.locator(".toast"), "to lead");
  expect((await project.log()).at(-1)).toMatchObject({ actor: "user", to: ["lead"], content: "Start now" });
});

test("a key or a change of address counts from the moment the page is drawn", async () => {
  const { page, region, form } = await open("about:blank");
  await page.addInitScript(() => {
    const whenDrawn = new MutationObserver(() => {
      if (!document.querySelector("[aria-keyshortcuts=n]")) return;
      whenDrawn.disconnect();
      dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
    });
    whenDrawn.observe(document, { childList: true, subtree: true });
    addEventListener("DOMContentLoaded", () => {
      location.hash += "&view=mail";
    });
  });
  await page.goto((await serveBoard(createProject())).url.href);

  await shows(form, "Create task");
  await press(form, "Cancel");
  await region("Mail").waitFor();
});

test("a stale edit is refused and explained, keeps what was typed, and overwrites nothing else", async () => {
  const project = createProject();
  const [lead] = [await join(project, "lead"), await project.invite("alice")];
  await lead.call("create_task", { tasks: [{ title: "First title", content: "Old words" }] });
  const { region, form, drawer } = await open((await serveBoard(project)).url);
  await region("Ready").getByText("First title").click();
  await press(drawer, "Edit");
  await form.getByLabel("Description").fill("");
  await form.getByLabel("Assignee").selectOption("alice");
  await form.getByLabel("Write scopes").fill("src, docs");

  await lead.call("update_task", { task_id: "task-1", title: "The lead's title" });
  await shows(drawer, "The lead's title");
  await press(form, "Save");
  await shows(form.getByRole("alert"), "lead changed Title", "Title is now: The lead's title");
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ content: "Old words", revision: 2 });

  await press(form, "Save");
  await form.waitFor({ state: "detached" });
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({
    title: "The lead's title",
    content: "",
    assignee: "alice",
    write_scopes: ["src", "docs"],
  });

  await shows(drawer, "Write scopes");
  await press(drawer, "Edit");
  await form.getByLabel("Depends on").fill("task-7");
  await press(form, "Save");
  await shows(form.getByRole("alert"), 'There is no task "task-7"');
  await press(form, "Cancel");
  await press(drawer, "Cancel task");
  await press(form, "Cancel the task");
  await press(drawer, "Reopen");
  await shows(drawer, "Ready", "user · Cancelled", "user · Reopened");
});

test("the person answers a plan, settles an escalation and replies to mail", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_review_rounds=1"]);
  const [alice, bob] = [await join(project, "alice", "--plan-first"), await join(project, "bob")];
  const board = await serveBoard(project);
  const { page, region, form } = await open(board.url);
  const waiting = region("Waiting for you");
  await press(page, "New task");
  await form.getByLabel("Title").fill("Parse");
  await form.getByLabel("Reviewers").fill("bob");
  await press(form, "Create task");
  await shows(region("Ready"), "Parse");

  await alice.call("submit_plan", { task_id: "task-1", plan: "Use regexes" });
  await press(waiting, "Reject");
  await form.getByRole("textbox").fill("Use a grammar");
  await press(form, "Reject");
  expect(await alice.call("wait_for_change")).toContain("Use a grammar");
  await alice.call("submit_plan", { task_id: "task-1", plan: `A grammar, then${"\n".repeat(50)}A last step` });
  await shows(waiting, "A grammar, then");
  await press(waiting, "Read and approve");
  await shows(form, "A last step");
  await press(form, "Approve");
  await shows(waiting, "Nothing is waiting");

  await alice.call("claim_task", { status: "completed", note: "Parsed" });
  await bob.call("verify_task", { task_id: "task-1", decision: "fail", feedback: "Too slow" });
  await shows(waiting, "Escalation");
  await press(waiting, "Review");
  await shows(form, "alice reports", "Parsed", "Too slow");
  await form.getByLabel("Verdict").selectOption("Pass");
  await press(form, "Submit review");
  await shows(region("Done"), "Parse");

  await bob.call("send_message", { to: "user", content: "Are you sure?" });
  await press(waiting, "Reply");
  await form.getByRole("textbox").fill("Quite sure");
  await press(form, "Send");
  await eventually(async () => expect(await bob.call("list_members")).toContain("Quite sure"));
});

test("a second click meant for one request does not approve the next", async () => {
  const project = createProject();
  for (const name of ["alice", "bob"]) {
    const member = await join(project, name, "--plan-first");
    await member.call("create_task", { tasks: [{ title: name, task_id: name }] });
    await member.call("submit_plan", { task_id: name, plan: `The plan of ${name}` });
  }
  const { page, region } = await open("about:blank");
  const approve = region("Waiting for you").getByRole("button", { name: "Approve" });
  const enabled = approve.and(page.locator(":enabled"));
  await loadWithStoppedClock(page, (await serveBoard(project)).url, async () => (await enabled.count()) === 2);

  await approve.first().click();
  await eventually(async () => expect(await approve.count()).toBe(1));
  expect(await approve.isDisabled()).toBe(true);
  await page.clock.resume();
  await approve.click();
  await shows(region("Waiting for you"), "Nothing is waiting");
});

test("an invited person takes a task and reviews another, with a member's scope", async () => {
  const project = createProject();
  const [lead, pat] = [await join(project, "lead"), await project.invite("pat", "--human")];
  await lead.call("create_task", {
    tasks: [{ title: "Sign the contract" }, { title: "Code", reviewers: ["pat:inspector"] }],
  });
  const { page, region, form, drawer } = await open((await serveBoard(project, pat)).url);
  const waiting = region("Waiting for you");

  await region("Ready").getByText("Sign the contract").click();
  await press(drawer, "Take it");
  await shows(drawer, "In progress");
  await press(drawer, "Close");
  await press(waiting, "Complete");
  await form.getByLabel("Note").fill("Signed");
  await press(form, "Complete");
  await shows(region("Done"), "Sign the contract");
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ assignee: "pat", note: "Signed" });

  await lead.call("claim_task", { task_id: "task-2" });
  await lead.call("claim_task", { status: "completed" });
  await press(waiting, "Review");
  await form.getByLabel("Score").fill("0.9");
  await press(form, "Submit review");
  await shows(region("Done"), "Code");
  expect((await project.json(["task", "get", "task-2"])).votes).toMatchObject([{ reviewer: "pat", decision: 0.9 }]);

  expect(await page.getByRole("navigation").getByRole("link").allInnerTexts()).toEqual(["Tasks", "Graph", "Mail"]);
  expect(await page.getByRole("slider").count()).toBe(0);
  await project.ok(["invite", "pat", "--revoke"]);
  await shows(page.locator("body"), '"pat" is not in this team');
});

test("launched teammates are given permission, interrupted, shut down and stopped", async () => {
  const crew = await createCrew();
  const { page, region, member, form } = await open((await serveBoard(crew)).url);
  await crew.spawn("alice", "!ask make deploy\n!hang");
  await crew.spawn("bob", "!hang");
  const [alice, bob] = [await crew.member("alice"), await crew.member("bob")];

  await shows(member("alice"), "Needs approval");
  await shows(region("Waiting for you"), "make deploy");
  expect(await page.locator(".waiting", { hasText: "make deploy" }).count()).toBe(1);
  await press(region("Waiting for you"), "Approve");
  await shows(member("alice"), "Working");
  expect(await crew.events("request.decided")).toMatchObject([{ actor: "user", approved: true }]);

  await press(page, "Interrupt alice");
  await form.getByRole("textbox").fill("Write the notes instead");
  await press(form, "Interrupt");
  await eventually(() => expect(crew.prompts("alice").at(-1)).toContain("Write the notes instead"));
  await shows(member("alice"), "Idle");

  await press(page, "Shut down bob");
  await form.getByRole("checkbox").check();
  await press(form, "Shut down");
  await shows(page.getByRole("complementary"), "1 shut down");
  await press(page, "Stop all");
  await press(form, "Stop the team");
  await shows(member("alice"), "Stopped");
  await eventually(() => expect([alice.pid, bob.pid].filter(isAlive)).toEqual([]));
});

test("a workflow's question is answered from the page, and a killed run does not look alive", async () => {
  const project = createProject();
  const source = 'export default ({ phase, human }) => { phase("Release"); return human("Which version?"); };';
  writeFileSync(`${project.dir}/ship.mjs`, source);
  const { region, form, showView } = await open((await serveBoard(project)).url);
  await showView("Workflows");

  const answered = project.start(["run", "ship.mjs"]);
  await shows(region("Workflows"), "Running", "Release", "Asks you");
  await shows(region("Waiting for you"), "Which version?");
  await press(region("Waiting for you"), "Answer");
  await form.getByLabel("Your answer").fill("2.0, please");
  await press(form, "Answer");
  expect(JSON.parse((await answered.done).stdout)).toBe("2.0, please");
  await shows(region("Workflows"), "Completed", "1 done");

  const killed = project.start(["run", "ship.mjs"]);
  await shows(region("Workflows"), "Asks you");
  killed.child.kill("SIGKILL");
  await shows(region("Workflows"), "Interrupted");
  expect(await region("Workflows").innerText()).not.toContain("Asks you");
});
