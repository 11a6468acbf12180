import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";
import { importEvents, serveBoard } from "../web/board.ts";

const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 9, minute)).toISOString();

/** Ada does two tasks in one turn. Bo does a third beside them, in two rounds, and then fails. */
function story() {
  const events: object[] = [];
  const runs = {};
  const emit = (minute: number, actor: string, type: string, fields: object) =>
    events.push({ time: at(minute), actor, type, ...fields });
  const run = (minute: number, member: string, type: string, fields = {}) =>
    emit(minute, "crewline", type, { member, run: runs[member], ...fields });
  const task = (minute: number, actor: string, type: string, task_id: string, fields = {}) =>
    emit(minute, actor, `task.${type}`, { task_id, ...fields });
  const claim = (minute: number, assignee: string, id: string) =>
    task(minute, assignee, "claimed", id, { assignee, status: "in_progress" });
  const done = { note: "", depends_on: [] };

  for (const [member, cli] of Object.entries({ ada: "claude", bo: "codex" })) {
    emit(0, "lead", "member.joined", { member, scope: "member", human: false, plan_first: false, description: "" });
    runs[member] = events.length + 1;
    run(0, member, "run.requested", { launch: { cli, host: "elsewhere", cwd: "/shop" } });
    run(0, member, "run.started", { cwd: "/shop" });
    run(0, member, "turn.started");
  }
  for (const [id, title] of Object.entries({ a: "Parse", b: "Print", c: "A | <b>[x](http://y) @ada #1" })) {
    task(0, "lead", "created", id, {
      title,
      content: "",
      depends_on: [],
      write_scopes: [],
      assignee: null,
      reviewers: [],
    });
  }
  emit(0, "lead", "message.sent", { to: ["user"], content: "Started" });
  claim(0, "ada", "a");
  claim(0, "bo", "c");
  task(20, "bo", "submitted", "c", { note: "" });
  task(21, "lead", "returned", "c", { feedback: "Again" });
  task(30, "ada", "completed", "a", done);
  claim(30, "ada", "b");
  task(35, "bo", "submitted", "c", { note: "" });
  task(40, "ada", "completed", "b", done);
  task(40, "lead", "completed", "c", done);
  run(40, "ada", "turn.ended", {
    usage: { input_tokens: 3_600, output_tokens: 400, cost_usd: 2 },
    outcome: "completed",
  });
  run(40, "bo", "turn.ended", { usage: { input_tokens: 1_000, output_tokens: 0, cost_usd: 0 }, outcome: "completed" });
  run(41, "bo", "run.failed", { error: "Out of coffee." });
  return events;
}

test("the report gives what waits, each task's time, rounds and cost, and what the total leaves out", async () => {
  const project = createProject();
  await importEvents(project, story());

  const report = await project.json(["report"]);
  expect(report).toMatchObject({
    needs: [{ kind: "trouble", member: "bo" }, { kind: "mail" }],
    usage: { input_tokens: 4_600, output_tokens: 400, cost_usd: 2 },
    elapsed_ms: 40 * 60_000,
    task_ms: 80 * 60_000,
    tasks: [
      { id: "a", ms: 30 * 60_000, rounds: 0, usage: { input_tokens: 2_700, cost_usd: 1.5 } },
      { id: "b", ms: 10 * 60_000, rounds: 0, usage: { input_tokens: 900, cost_usd: 0.5 } },
      { id: "c", ms: 40 * 60_000, rounds: 2, usage: { input_tokens: 1_000, cost_usd: 0 } },
    ],
  });
  const text = await project.ok(["report"]);
  expect(text).toContain("Time: 40 min, for 80 min of work on tasks (2.0×)");
  expect(text).toMatch(/Cost: 5K tokens · \$2.00. That leaves out all that lead used.*tokens of codex/);
  expect(text).toMatch(/a +completed +ada +30 min +3K tokens · \$1.50 +Parse/);
  const waiting = "Waiting for you:\n  bo has failed: Out of coffee. (crewline logs bo)\n  1 unread message from lead";
  for (const output of [text, await project.ok(["status"])]) expect(output).toContain(waiting);

  const row = (await project.ok(["report", "--markdown"])).split("\n").find((line) => line.startsWith("| c |"));
  expect(row).toContain("| 40 min | 2 | 1K tokens | A \\| \\<b\\>\\[x\\](http:\u2060//y) @\u2060ada #\u20601 |");
  expect(await (await serveBoard(project)).get("report")).toEqual(report);
  expect((await project.run(["report"], await project.invite("pat", "--human"))).stderr).toContain(
    "TEAM_LEAD_REQUIRED",
  );
});

test("notify_command hears once of each need and of the end, with no board open or with two", async () => {
  const crew = await createCrew();
  const file = join(crew.root, "notified");
  const heard = () =>
    existsSync(file)
      ? readFileSync(file, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  const texts = () => heard().flatMap(({ items }) => items.map(({ text }) => text));
  await crew.ok(["init", "--set", `notify_command=cat >> '${file}'`]);
  await crew.spawn("alice", "!ask make $(touch planted)");
  await eventually(() =>
    expect(texts()).toEqual(["alice asks permission, outside any sandbox: $ make $(touch planted)"]),
  );
  expect(heard()).toMatchObject([{ event: "needed", team: "main", title: "Crewline: team main needs you" }]);

  const [board] = await Promise.all([serveBoard(crew), serveBoard(crew)]);
  await board.act("approve", { request_id: heard()[0].items[0].id, approved: true });
  await crew.reaches("alice", "idle");
  await crew.ok(["shutdown", "alice"]);
  await board.act("create_task", { tasks: [{ title: "Mine", assignee: "user" }] });
  await board.act("claim_task", {});
  await board.act("claim_task", { status: "completed" });
  await eventually(() => expect(heard().at(-1)).toMatchObject({ event: "finished", body: "1 task completed" }));
  expect(texts()).toHaveLength(2);
  expect(existsSync(join(crew.dir, "planted"))).toBe(false);
});

test("a teammate that is rate-limited or logged out counts as waiting for the person", async () => {
  const crew = await createCrew();
  await Promise.all([crew.spawn("alice", "!fail 429"), crew.spawn("bob", "!fail 401")]);
  await eventually(async () => {
    const status = await crew.ok(["status"]);
    expect(status).toContain("  alice is rate-limited");
    expect(status).toContain("  bob is not logged in");
  });
});
