import { expect, test } from "vitest";
import { join } from "../../support/mcp.ts";
import { createProject, eventually } from "../../support/project.ts";
import { serveBoard } from "../../web/board.ts";
import { loadWithStoppedClock, press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("a link that stalls is not shown as live, and what failed meanwhile recovers", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("create_task", { tasks: [{ title: "Parse", content: "The description" }] });
  await alice.call("send_message", { to: "lead", content: "First letter" });
  const { seq } = (await project.log()).find(({ type }) => type === "task.created");
  const board = await serveBoard(project);
  const { page, region, drawer, showView } = await open(`${board.url}&view=mail`);
  await shows(region("Mail"), "First letter");

  await page.route(/api\/feed/, (route) => route.abort());
  await alice.call("send_message", { to: "lead", content: "Second letter" });
  await shows(region("Mail"), "cannot be reached", "First letter");
  await page.unroute(/api\/feed/);
  await shows(region("Mail"), "First letter", "Second letter");

  board.child.kill("SIGSTOP");
  await showView("Events");
  await page.getByRole("slider").fill(String(seq));
  await page.evaluate(() => (location.hash += "&task=task-1"));
  await shows(page.locator(".top"), "Reconnecting");
  await shows(drawer, "cannot be reached");
  board.child.kill("SIGCONT");
  await shows(drawer, "The description");
  await shows(page.locator(".replay"), `Event ${seq} `);
  await shows(region("Events"), "task.created");
  await page.getByRole("alert").first().waitFor({ state: "detached" });
});

test("seven tabs follow the team and can save, also after the one with the stream is closed", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  const { page } = await open(board.url);
  await shows(page.locator("main"), "No tasks yet");
  const tabs = await Promise.all(Array.from({ length: 6 }, () => page.context().newPage()));
  await Promise.all(tabs.map((tab) => tab.goto(board.url.href)));

  const last = tabs[5];
  await press(last, "New task");
  await last.getByLabel("Title").fill("From the last tab");
  await press(last, "Create task");
  for (const tab of [page, ...tabs]) await shows(tab.locator("main"), "From the last tab");
  await page.close();
  await board.act("create_task", { tasks: [{ title: "Later" }] });
  for (const tab of tabs) await shows(tab.locator("main"), "Later");
});

test("a page that is not in front notifies once of a burst of needs, and of the end", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  const { page, region } = await open("about:blank");
  await page.addInitScript(() => {
    // A headless browser has no desktop to show one on, and its page always has the focus.
    const shown = [];
    class Notification {
      static permission = "granted";
      constructor(title, { body }) {
        shown.push(`${title}: ${body}`);
      }
    }
    Object.assign(window, { Notification, shown });
    document.hasFocus = () => false;
  });
  await loadWithStoppedClock(page, (await serveBoard(project)).url, () => region("Waiting for you").isVisible());
  const shown = () => page.evaluate(() => window.shown);

  for (const content of ["One", "Two", "Three"]) await alice.call("send_message", { to: "user", content });
  await shows(region("Waiting for you"), "Three");
  await page.clock.resume();
  await eventually(async () =>
    expect(await shown()).toEqual(["Crewline: team main needs you: 3 unread messages from alice"]),
  );

  await alice.call("create_task", { tasks: [{ title: "All of it" }] });
  await alice.call("claim_task");
  await alice.call("claim_task", { status: "completed" });
  await eventually(async () =>
    expect((await shown()).at(-1)).toBe("Crewline: team main has finished: 1 task completed"),
  );
});
