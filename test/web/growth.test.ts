import { expect, test, vi } from "vitest";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { followBoard } from "../../src/tools/board/live.ts";
import { findTasks } from "../../src/tools/board/task-list.ts";
import { listTasks } from "../../src/tools/list-tasks.ts";
import { report } from "../../src/tools/report.ts";
import { PERSON, Session } from "../../src/tools/session.ts";
import { status } from "../../src/tools/status.ts";
import { callTool } from "../../src/tools/tool.ts";
import { createProject } from "../support/project.ts";
import { importEvents } from "./board.ts";

const FIELDS = { title: "Work", content: "", depends_on: [], write_scopes: [], assignee: null, reviewers: [] };

/** How many events each everyday view reads from a team in which the last 50 finished tasks were then deleted. */
async function eventsRead(finished: number) {
  const project = createProject();
  const ids = Array.from({ length: finished }, (_, index) => `task-${index + 1}`);
  await importEvents(project, [
    ...ids.flatMap((task_id) => [
      { type: "task.created", task_id, ...FIELDS },
      { type: "task.cancelled", task_id, depends_on: [] },
    ]),
    ...ids.slice(-50).map((task_id) => ({ type: "task.deleted", task_id, was: "cancelled" })),
  ]);
  const team = await TeamJournal.open(project.journal, "main");
  project.onCleanup(() => team.close());
  const session = new Session(team, PERSON, project.dir);
  // The first report of a process adds up the whole journal.
  await callTool(session, report, {});

  const reads = (["after", "about", "latest"] as const).map((method) => vi.spyOn(team.store, method));
  await callTool(session, status, {});
  const { value: frame } = await (await callTool(session, followBoard, {})).next();
  const lists = [frame];
  for (const tool of [listTasks, findTasks, report]) lists.push(await callTool(session, tool, { finished: 100 }));
  for (const { tasks } of lists) expect(tasks.map(({ id }) => id)).toEqual(ids.slice(-150, -50));
  return (await Promise.all(reads.flatMap(({ mock }) => mock.results.map(({ value }) => value)))).flat().length;
}

test("status, the task list and the board's views read no more of a long history than of a short one", async () => {
  const [short, long] = await Promise.all([eventsRead(250), eventsRead(1_000)]);
  expect(long).toBe(short);
});
