import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { createCrew } from "../../teammates/crew.ts";
import { serveBoard } from "../../web/board.ts";
import { callTool, gate, say, shell } from "../support/steps.ts";
import { createTeam } from "../vendors/support.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("a teammate is launched, watched and steered from a narrow page, which hides no part of a command", async () => {
  const crew = await createCrew({}, { missing: { driver: "acp", command: "no-such-program" } });
  const viewport = { width: 400, height: 800 };
  const { page, region, member, form, drawer } = await open((await serveBoard(crew)).url, { viewport });
  const waiting = region("Waiting for you");
  const command = `git push origin ${"feature/".repeat(10)}x --force`;

  await press(page, "Launch a teammate");
  await form.getByLabel("Name").fill("alice");
  await form.getByLabel("CLI").selectOption("agent");
  expect(await form.getByRole("option").allInnerTexts()).not.toContain("missing");
  await form.getByLabel("First message").fill(`<b>Begin</b>\n!say Hello\n!ask ${command}`);
  await form.getByLabel("git worktree").uncheck();
  await page.keyboard.press("Escape");
  await form.waitFor({ state: "detached" });
  await press(page, "Launch a teammate");
  expect(await form.getByLabel("git worktree").isChecked()).toBe(false);
  await press(form, "Launch");

  await shows(waiting, "--force", "Outside any sandbox");
  const isCut = (text) => text.scrollHeight > text.clientHeight || text.scrollWidth > text.clientWidth;
  expect(await waiting.locator(".prose.code").evaluate(isCut)).toBe(false);
  await press(waiting, "Reject");
  await form.getByRole("textbox").fill("Never force a push");
  await press(form, "Reject");
  await eventually(() => expect(crew.prompts("alice").join()).toContain("Never force a push"));
  await crew.ok(["send", "alice", `!ask ${command.repeat(9)}`]);
  await press(waiting, "Read and approve");
  await shows(form, command.repeat(9));
  await press(form, "Approve");
  await form.waitFor({ state: "detached" });

  await crew.ok(["send", "alice", "!ask make docs\n!ask make docs"]);
  await shows(waiting, "make docs");
  await press(waiting, "Always");
  await press(form, "Always allow");
  expect(await crew.entry("alice", "answer", 3)).toEqual({ answer: "allow_once" });

  await member("alice").getByRole("link", { name: "alice" }).click();
  const log = drawer.getByRole("log");
  await shows(log, "From user:", "<b>Begin</b>", "Hello", command);
  expect(await log.innerText()).not.toMatch(/team-inbound|&lt;/);
  expect(await page.locator("b").count()).toBe(0);
  await drawer.getByLabel("Tell alice").fill("Now this\n!say On it\n!hang");
  await press(drawer, "Send");
  await shows(drawer.locator(".facts"), "Working");
  await shows(log, "Now this");
  await eventually(() => expect(crew.prompts("alice").join()).toContain("Now this"));
  // The box is emptied, and has the focus again.
  await eventually(async () => expect(await drawer.locator("textarea:focus").inputValue()).toBe(""));
  await drawer.getByLabel("Tell alice").fill("Stop that\n!say Stopped it");
  await drawer.getByLabel("Interrupt").check();
  await press(drawer, "Send");
  await shows(log.locator("[data-kind=says]").last(), "Stopped it");
});

test("Claude Code is sent a review, a refusal's reason and an interrupt from the page", async () => {
  const team = await createTeam();
  await team.ok(["task", "import", "-"], { input: JSON.stringify([{ title: "Poem", reviewers: ["user"] }]) });
  const endless = gate(say("Too late"));
  const script = team.model.script({ member: "alice" }, callTool("claim_task"), shell("echo heron > poem.txt"));
  script.add(callTool("claim_task", { status: "completed" }), say("Handed in"));
  const { region, member, form, drawer } = await open((await serveBoard(team)).url);
  const waiting = region("Waiting for you");
  await team.ok(["spawn", "alice", "--cli=claude", "--isolation=worktree", "--prompt=Begin"]);

  await press(waiting, "Review");
  await script.finished();
  script.add(shell("npm publish", { outsideSandbox: true }), endless, say("As you wish"));
  await press(form, "Comment on poem.txt:1");
  await form.getByRole("textbox", { name: "Comment on" }).fill("Make it an egret");
  await form.getByLabel("Verdict").selectOption("Send back");
  await press(form, "Submit review");
  await script.request("Make it an egret");

  await shows(waiting, "npm publish", "Outside any sandbox");
  await press(waiting, "Reject");
  await form.getByRole("textbox").fill("We do not publish poems");
  await press(form, "Reject");
  expect((await endless.reached).news).toContain("We do not publish poems");

  await member("alice").getByRole("link", { name: "alice" }).click();
  await drawer.getByLabel("Tell alice").fill("Leave it for today");
  await drawer.getByLabel("Interrupt").check();
  await press(drawer, "Send");
  await script.request("Leave it for today");
  await shows(drawer.getByRole("log"), "echo heron", "Handed in", "As you wish");
});

test("a workflow shows what its workers used, and true counts when it is resumed after an edit", async () => {
  const crew = await createCrew();
  const write = (...prompts: string[]) =>
    writeFileSync(
      `${crew.dir}/flow.mjs`,
      `export default async ({ agent }) => {
        for (const prompt of ${JSON.stringify(prompts)}) await agent(prompt, { cli: "agent", label: prompt.slice(0, 5) });
      };`,
    );
  const { region, form } = await open(`${(await serveBoard(crew)).url}&view=workflows`);

  write("First\n!say a", "Wrong\n!fail 400");
  await crew.run(["run", "flow.mjs"]);
  await shows(region("Workflows"), "1 done · 1 failed", "Failed: Wrong", "Scripted failure", "100 tokens");
  expect(await region("Workflows").innerText()).not.toContain("TEAM_");

  write("First\n!say a", "Right\n!say b", "Stuck\n!hang");
  const resumed = crew.start(["run", "flow.mjs", "--resume"]);
  await shows(region("Workflows"), "2 done · 1 running", "Stuck", "200 tokens");
  expect(await region("Workflows").innerText()).not.toMatch(/failed/i);
  await press(region("Workflows"), "Stop");
  await press(form, "Stop the run");
  expect((await resumed.done).stderr).toContain("TEAM_INTERRUPTED");
});
