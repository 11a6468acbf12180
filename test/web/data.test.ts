import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { importEvents, serveBoard } from "./board.ts";

const outline = (tasks) =>
  tasks
    .filter(({ status }) => status !== "deleted")
    .map(({ id, title, status, assignee }) => `${id} ${status} ${assignee} ${title}`)
    .sort();

/** Reads the live stream into `cards`, as the page does. */
async function follow(board, after = 0, cards = new Map()) {
  const body = Readable.fromWeb((await board.request(`live?after=${after}`)).body);
  const frames = [];
  createInterface(body)
    .on("error", () => {})
    .on("line", (line) => {
      // An empty line is a heartbeat.
      if (line === "") return;
      frames.push(JSON.parse(line));
      for (const card of frames.at(-1).tasks) cards.set(card.id, card);
    });
  await eventually(() => expect(frames).not.toEqual([]));
  return { frames, cards, leave: () => body.destroy() };
}

const taskId = fc.integer({ min: 1, max: 12 }).map((n) => `task-${n}`);
const step = fc.oneof(
  fc.array(taskId, { maxLength: 1 }).map((depends_on) => ["create_task", { tasks: [{ title: "Work", depends_on }] }]),
  fc.record({ task_id: taskId }).map((input) => ["claim_task", input]),
  fc.constant(["claim_task", { status: "completed" }]),
  fc
    .record({ task_id: taskId, action: fc.constantFrom("release", "reopen", "cancel", "delete") })
    .map((input) => ["update_task", input]),
);

test("a page that follows, one that catches up and a replay all agree with the team, whatever is done", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  const steady = await follow(board);
  const returning = new Map();
  const seen = new Map([[0, []]]);
  let seq = 0;

  for (const steps of fc.sample(fc.array(step, { minLength: 15, maxLength: 30 }), { seed: 5, numRuns: 8 })) {
    for (const [name, input] of steps) await board.act(name, input);
    const truth = outline((await project.json(["task", "list"])).tasks);
    await eventually(() => expect(outline([...steady.cards.values()])).toEqual(truth));

    const visit = await follow(board, seq, returning);
    visit.leave();
    expect(outline([...returning.values()])).toEqual(truth);
    seq = visit.frames[0].seq;
    seen.set(seq, truth);
  }
  expect(seq).toBeGreaterThan(50);
  for (const [at, truth] of seen) expect(outline((await board.get(`replay?at=${at}`)).tasks)).toEqual(truth);
});

test("catching up sends no task again, and a change sends only what it touched", async () => {
  const board = await serveBoard(createProject());
  await board.act("create_task", {
    tasks: [{ title: "A" }, { title: "B" }, { title: "C", depends_on: ["task-2"] }, { title: "D" }],
  });
  await board.act("update_task", { task_id: "task-1", action: "cancel" });
  const { frames } = await follow(board, (await board.get("feed")).events[0].seq);
  await board.act("update_task", { task_id: "task-2", action: "cancel" });
  await eventually(() =>
    expect(frames.map(({ tasks }) => tasks.map(({ title }) => title).sort())).toEqual([[], ["B", "C"]]),
  );
});

test("replay and search reach every part of a long journal", async () => {
  const project = createProject();
  const fields = { content: "", depends_on: [], write_scopes: [], assignee: null, reviewers: [] };
  await importEvents(project, [
    { type: "task.created", task_id: "a", title: "1", ...fields },
    ...Array.from({ length: 4_999 }, (_, i) => ({ type: "task.edited", task_id: "a", changes: { title: `${i + 2}` } })),
  ]);
  const board = await serveBoard(project);
  for (const at of [4_001, 1, 2_000, 1_999, 4_000, 2_001, 5_000, 2_000]) {
    expect(await board.get(`replay?at=${at}`)).toMatchObject({ seq: at, tasks: [{ title: `${at}` }] });
  }
  expect((await board.get("task?id=a&at=3")).history).toHaveLength(3);

  const found = [];
  for (let page = { hasOlder: true }; page.hasOlder; ) {
    page = await board.get(`feed?types=task&through=${(found.at(-1) ?? 5_001) - 1}`);
    found.push(...page.events.map(({ seq }) => seq));
  }
  expect(found).toEqual(Array.from({ length: 5_000 }, (_, i) => 5_000 - i));
});

test("search finds what people wrote, and neither field names nor token hashes", async () => {
  const project = createProject();
  await project.invite("alice");
  await project.ok(["send", "alice", 'Größe of "C:\\temp" is (.*) 日本語']);
  await project.ok(["send", "lead", "Another"]);
  const board = await serveBoard(project);
  const count = async (query) => (await board.get(`feed?${new URLSearchParams(query)}`)).events.length;

  for (const search of ["GRÖßE", '"c:\\temp"', "(.*)", "本語 größe"]) expect(await count({ search })).toBe(1);
  const [, hash] = /"token_hash":"(.+?)"/.exec(await project.ok(["export"]));
  for (const search of ["content", "größe another", hash]) expect(await count({ search })).toBe(0);
  expect(await count({ member: "alice", types: "message" })).toBe(1);
  expect(JSON.stringify(await board.get("feed"))).not.toContain(hash);
});

test("mail on the page stays unread until it is marked, and only that far", async () => {
  const project = createProject();
  const alice = await project.invite("alice");
  for (const text of ["One", "Two"]) await project.ok(["send", "user", text], alice);
  const board = await serveBoard(project);
  const { frames } = await follow(board);
  expect(frames[0].inbox).toMatchObject([{ content: "One" }, { content: "Two" }]);

  await board.act("mark_read", { through: frames[0].inbox[0].seq });
  await eventually(() => expect(frames.at(-1).inbox).toMatchObject([{ content: "Two" }]));
  expect((await project.json(["inbox"])).messages).toMatchObject([{ content: "Two" }]);

  await board.act("mark_read", { through: 1_000_000 });
  await project.ok(["send", "user", "Three"], alice);
  await eventually(() => expect(frames.at(-1).inbox).toMatchObject([{ content: "Three" }]));
});
