import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { createCrew } from "../../teammates/crew.ts";
import { serveBoard } from "../../web/board.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("a teammate is launched, watched and steered from a narrow page, which hides no part of a command", async () => {
  const crew = await createCrew();
  const viewport = { width: 400, height: 800 };
  const { page, region, member, form, drawer } = await open((await serveBoard(crew)).url, { viewport });
  const waiting = region("Waiting for you");
  const command = `git push origin ${"feature/".repeat(10)}x --force`;

  await press(page, "Launch a teammate");
  await form.getByLabel("Name").fill("alice");
  await form.getByLabel("CLI").selectOption("agent");
  await form.getByLabel("First message").fill(`<b>Begin</b>\n!say Hello\n!ask ${command}\n!ask ${command.repeat(9)}`);
  await form.getByLabel("git worktree").uncheck();
  await press(form, "Launch");

  await shows(waiting, "--force", "Outside any sandbox");
  const isCut = (text) => text.scrollHeight > text.clientHeight || text.scrollWidth > text.clientWidth;
  expect(await waiting.locator(".prose.code").evaluate(isCut)).toBe(false);
  await press(waiting, "Reject");
  await form.getByRole("textbox").fill("Never force a push");
  await press(form, "Reject");
  expect(await crew.entry("alice", "answer")).toEqual({ answer: "reject_once" });
  await press(waiting, "Read and approve");
  await shows(form, command.repeat(9));
  await press(form, "Approve");
  await eventually(() => expect(crew.prompts("alice").join()).toContain("Never force a push"));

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
  await drawer.getByLabel("Tell alice").fill("Stop that\n!say Stopped it");
  await drawer.getByLabel("Interrupt").check();
  await press(drawer, "Send");
  await shows(log.locator("[data-kind=says]").last(), "Stopped it");
});
