import { expect, test } from "vitest";
import { join } from "../../support/mcp.ts";
import { createProject, eventually } from "../../support/project.ts";
import { importEvents, serveBoard } from "../../web/board.ts";
import { press, shows, useBrowser } from "./page.ts";

const open = useBrowser();

const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
const fields = { content: "", depends_on: [], write_scopes: [], assignee: null, reviewers: [] };
const created = (task_id: string, more = {}) => ({ type: "task.created", task_id, title: "Work", ...fields, ...more });
const claimed = (task_id: string) => ({ type: "task.claimed", task_id, assignee: "lead", status: "in_progress" });
const completed = (task_id: string) => ({ type: "task.completed", task_id, note: "", depends_on: [] });

test("among hundreds of tasks, the graph, the search and the Done column find any one", async () => {
  const project = createProject();
  const padding = "Some words come first. ".repeat(30);
  const numbers = (length: number) => Array.from({ length }, (_, index) => index + 1);
  await importEvents(project, [
    created("old", { title: "The oldest", content: `${padding}An aardvark.` }),
    claimed("old"),
    { type: "task.submitted", task_id: "old", note: "" },
    { type: "task.returned", task_id: "old", feedback: `${padding}A zebra is missing.` },
    { ...completed("old"), time: ago(5) },
    ...numbers(130).flatMap((n) => [created(`done-${n}`), completed(`done-${n}`)]),
    ...numbers(200).map((n) => created(`task-${n}`, { depends_on: n > 10 ? [`task-${n - 10}`] : [] })),
  ]);
  const board = await serveBoard(project);
  const { page, region, showView } = await open(board.url);
  const search = page.getByRole("searchbox");
  const done = region("Done");

  expect((await board.get("live?once=true")).tasks).toHaveLength(200 + 100);
  await shows(done, "131");
  for (const left of [101, 71, 11]) await press(done, `Show more (${left} left)`);
  await shows(done.getByRole("link").last(), "The oldest");
  for (const word of ["aardvark", "zebra"]) {
    await search.fill(word);
    await shows(done.locator(".match"), word);
  }
  await showView("Events");
  await search.fill("zebra");
  await eventually(async () =>
    expect(await page.locator(".event").allInnerTexts()).toEqual([expect.stringContaining("A zebra is missing")]),
  );

  await showView("Graph");
  const marked = page.locator(".node.marked .id");
  for (const id of ["old", "task-7"]) {
    await search.fill(id);
    await eventually(async () => expect(await marked.allInnerTexts()).toEqual([id]));
  }
  await search.fill("");
  await marked.waitFor({ state: "detached" });
  await page.locator(".viewport").evaluate((view) => view.scrollTo(300, 100));
  const view = () =>
    page.locator(".viewport").evaluate((viewport) => ({
      scrolled: [viewport.scrollLeft, viewport.scrollTop],
      nodes: [...viewport.querySelectorAll(".node")].map((node) => node.querySelector(".id").textContent).join(),
    }));
  const before = await view();
  await (await join(project, "lead")).call("claim_task", { task_id: "task-9" });
  await page.locator(".node [data-status=in_progress]").waitFor();
  expect(await view()).toEqual(before);
});

test("the timeline gives real times, and a replay shows runs and mail as they were", async () => {
  const project = createProject();
  const step = { workflow_id: "wf-1", step: "9f2c41d07be3a655" };
  const usage = { input_tokens: 12_000, output_tokens: 300, cost_usd: 0.25 };
  const start = Date.now() - 600 * 60_000;
  const at = (minutes: number) => new Date(start + minutes * 60_000).toISOString();
  await importEvents(project, [
    ...["a", "b", "c"].map((id) => ({ ...created(id), time: at(0) })),
    { ...claimed("a"), time: at(0) },
    { ...completed("a"), time: at(151) },
    { ...claimed("b"), time: at(151) },
    { ...completed("b"), time: at(360) },
    { ...claimed("c"), time: at(517) },
    { ...completed("c"), time: at(599) },
    { type: "message.sent", to: ["user"], content: "Unread then" },
    { type: "workflow.started", workflow_id: "wf-1", name: "audit", cwd: "/shop", args: [] },
    { type: "step.started", ...step, label: "Read the schema", phase: "", cli: "claude" },
    { type: "step.failed", ...step, error: "Out of coffee", usage },
  ]);
  const board = await serveBoard(project);
  await board.act("mark_read", { through: 10 });
  await board.act("create_task", { tasks: [{ title: "Later" }] });
  await board.act("update_task", { task_id: "task-1", title: "Renamed" });
  const { page, region, showView } = await open(`${board.url}&view=timeline`);

  await shows(page.getByRole("list", { name: "Longest first" }), "2 h 31 min", "3 h 29 min");
  await page.getByLabel("Period").selectOption("Last 15 minutes");
  await eventually(async () => expect(await page.locator(".length").allInnerTexts()).toEqual(["82 min"]));

  await showView("Events");
  await shows(region("Events"), "Renamed", "Read the schema", "Out of coffee");
  expect(await region("Events").innerText()).not.toMatch(/[{}]|\w=|9f2c41d0/);
  await showView("Workflows");
  await page.getByRole("slider").fill("14");
  await shows(page.locator(".replay"), "Event 14");
  await shows(region("Workflows"), "Interrupted", "12.3K tokens · $0.25", "Failed: Read the schema", "Out of coffee");
  await page.getByRole("slider").fill("12");
  await shows(region("Workflows"), "Running");
  await shows(region("Waiting for you"), "Unread then");
});
