import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { expect, test } from "vitest";
import { listen } from "../../../src/web/listen.ts";
import { join } from "../../support/mcp.ts";
import { createProject, eventually } from "../../support/project.ts";
import { serveBoard } from "../../web/board.ts";
import { busyTeam } from "./busy-team.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

test("what agents do appears live, and so do their going away and the end of the job", async () => {
  const project = createProject();
  const { page, region, member } = await open((await serveBoard(project)).url);
  await shows(page.locator("main"), "No tasks yet", "Nothing is waiting for you");

  const alice = await join(project, "alice");
  await alice.call("create_task", { tasks: [{ title: "Parse" }, { title: "Print", depends_on: ["task-1"] }] });
  await shows(region("Blocked"), "Print", "Waits for task-1");
  await alice.call("claim_task");
  await shows(member("alice"), "Online", "Parse");
  await alice.call("claim_task", { status: "completed" });
  await shows(region("Done"), "Parse");
  await shows(region("Ready"), "Print");
  await alice.close();
  await shows(member("alice"), "Offline");

  await project.ok(["finish"]);
  await shows(page.locator("main"), "No tasks yet");
});

test("every view shows a busy team, and the slider takes them all back", async () => {
  const project = createProject();
  await busyTeam(project);
  const { page, region, member, drawer, showView } = await open((await serveBoard(project)).url);
  await shows(member("ada"), "Working", "claude · sonnet", "Edit src/api/retry.ts", "453K tokens · $1.84");
  await shows(member("brook"), "Needs approval");
  await shows(region("Waiting for you"), "npm install", "Split the form", "Should refunds");
  await eventually(async () => expect(await page.title()).toBe("(3) main · Crewline"));

  await region("In review").getByText("Write the payments client").click();
  await shows(drawer, "41 tests pass", "Timeouts are well tested", "No vote yet", "dana · Claimed");
  await drawer.getByRole("link", { name: "task-9" }).click();
  await drawer.getByRole("link", { name: "task-6" }).click();
  await shows(drawer, "Write scope overlaps task-7 (ada): src/api");
  await press(drawer, "Show in graph");
  await shows(page.locator(".node.marked .card"), "Verify webhook signatures");
  expect([await page.locator(".node").count(), await page.locator(".edge").count()]).toEqual([13, 16]);

  await showView("Mail");
  await page.getByRole("searchbox").fill("MINOR units");
  await eventually(async () => expect(await page.locator(".letter").count()).toBe(1));
  await project.ok(["send", "lead", "--quiet", "Minor units, noted"]);
  await shows(region("Mail"), "Minor units, noted", "Amounts are integers");
  await showView("Timeline");
  await shows(page.locator(".lane", { hasText: "brook" }), "Add the feature flag", "Migrate the orders table");
  await showView("Workflows");
  await shows(region("Workflows"), "review-changes", "Running", "1 done · 2 running", "Review retry.ts");

  const claim = (await project.log()).find(({ type }) => type === "task.claimed");
  await page.getByRole("slider").fill(String(claim.seq));
  await shows(region("Workflows"), "No workflow has run");
  await showView("Events");
  await shows(page.locator(".event").first(), String(claim.seq), "task.claimed");
  await showView("Tasks");
  await shows(region("In progress"), "Map the current checkout flow");
  expect(await region("Done").getByRole("link").count()).toBe(0);
  expect(await page.getByRole("button", { name: "New task" }).isDisabled()).toBe(true);
  await press(page, "Back to now");
  await shows(region("Done"), "Map the current checkout flow");
});

test("markup stays text wherever it is shown", async () => {
  const project = createProject();
  const markup = '<img src=x onerror="alert(1)"><b>bold</b>';
  const alice = await join(project, "alice", "--description", markup, "--plan-first");
  const tasks = [
    { title: markup, content: markup },
    { title: "Next", depends_on: ["task-1"] },
  ];
  await alice.call("create_task", { tasks });
  await alice.call("submit_plan", { task_id: "task-1", plan: `${markup} \u202Etxt.exe` });
  await alice.call("send_message", { to: "user", content: markup });
  const { page, region, member, drawer, showView } = await open((await serveBoard(project)).url);
  const planted = page.locator("b, img[onerror]");

  await shows(member("alice"), markup);
  await shows(region("Waiting for you"), `${markup} \\u202etxt.exe`);
  for (const view of ["Graph", "Mail", "Events", "Timeline", "Tasks"]) {
    await showView(view);
    await eventually(async () => expect(await region(view).textContent()).toContain(markup));
    expect(await planted.count()).toBe(0);
  }
  await region("In progress").getByRole("link").click();
  await shows(drawer, markup);
  expect(await planted.count()).toBe(0);
});

test("without the token the page shows nothing, and another site gets nothing done with it", async () => {
  const project = createProject();
  await project.ok(["task", "create", "Secret"]);
  const board = await serveBoard(project);
  const { page } = await open(board.url.origin);
  await shows(page.locator("body"), "This link does not open the board");
  expect(await page.content()).not.toContain("Secret");
  await page.goto(board.url.href);
  await shows(page.locator("body"), "Secret");

  const site = await listen(() => new Response("Another site"), { host: "127.0.0.1", port: 0 });
  project.onCleanup(site.close);
  await page.goto(`http://127.0.0.1:${site.port}`);
  const request = { method: "POST", headers: board.headers, body: '{"tasks":[{"title":"Planted"}]}' };
  const outcome = await page.evaluate(([url, init]) => fetch(url, init).then(() => "sent", String), [
    `${board.url.origin}/api/actions/create_task`,
    request,
  ] as const);
  expect(outcome).toContain("Failed to fetch");
  expect((await project.json(["task", "list"])).tasks).toHaveLength(1);
});

test("after a broken link the page catches up from the last event it saw", async () => {
  const project = createProject();
  for (const title of ["Stays", "Ends", "Goes"]) await project.ok(["task", "create", title]);
  const board = await serveBoard(project);
  const sockets: Socket[] = [];
  let isUp = true;
  const tunnel = createServer((near) => {
    if (!isUp) return void near.destroy();
    const far = connect(Number(board.url.port), "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  project.onCleanup(() => tunnel.close());
  const { page, region } = await open(Object.assign(new URL(board.url), { port: tunnel.address().port }));
  await shows(region("Ready"), "Goes");
  const lastSeen = (await project.log()).length;

  isUp = false;
  for (const socket of sockets) socket.destroy();
  await shows(page.getByRole("banner"), "Reconnecting");
  await board.act("update_task", { task_id: "task-2", action: "cancel" });
  await board.act("update_task", { task_id: "task-3", action: "delete" });
  // Nor does trouble with the journal take the board away.
  await page.route(/api\/live/, (route) =>
    route.fulfill({ status: 500, json: { code: "TEAM_INTERNAL", message: "Down" } }),
  );
  for (const _ of ["one", "handled"]) await page.waitForResponse(/api\/live/);
  expect(await region("Ready").count()).toBe(1);
  await page.unroute(/api\/live/);
  const asked = page.waitForResponse((response) => response.url().includes("api/live") && response.ok());
  isUp = true;

  expect((await asked).url()).toMatch(new RegExp(`after=${lastSeen}$`));
  await shows(region("Done"), "Ends");
  expect(await region("Ready").locator(".title").allInnerTexts()).toEqual(["Stays"]);
  await shows(page.getByRole("banner"), "Live");
});

test("every view fits a narrow window, and the theme follows the system until it is switched", async () => {
  const project = createProject();
  await busyTeam(project);
  const options = { viewport: { width: 360, height: 740 }, colorScheme: "dark" } as const;
  const { page, region, showView } = await open((await serveBoard(project)).url, options);
  for (const [view, content] of Object.entries({
    Tasks: ".card",
    Graph: ".node",
    Report: "td",
    Mail: ".letter",
    Events: ".event",
    Timeline: ".bar",
    Workflows: ".run",
  })) {
    await showView(view);
    await region(view).locator(content).first().waitFor();
    expect([view, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([view, 360]);
  }
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await brightness()).toBeLessThan(50);
  await press(page, "Switch to the light theme");
  await eventually(async () => expect(await brightness()).toBeGreaterThan(200));
});
