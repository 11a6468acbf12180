import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

async function crowd(project, count: number) {
  const members = [];
  for (let index = 0; index < count; index++) members.push(await project.invite(`m${index}`));
  return Promise.all(members.map((member) => connect(project, member)));
}

test("16 servers racing for the same tasks give each exactly one owner", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_active_tasks=100"]);
  const tasks = times(40, (index) => ({ task_id: `t${index}`, title: "Race" }));
  await project.ok(["task", "import", "-"], { input: JSON.stringify(tasks) });
  const members = await crowd(project, 16);

  for (const { task_id } of tasks) {
    const results = await Promise.all(members.map((member) => member.attempt("claim_task", { task_id })));
    const winners = results.flatMap((result, index) => (result.isError ? [] : `m${index}`));
    expect(winners).toHaveLength(1);
    for (const { text } of results.filter(({ isError }) => isError)) {
      expect(text).toContain(`TEAM_TASK_ALREADY_CLAIMED: ${task_id} is held by ${winners[0]}.`);
    }
  }
  expect((await project.log()).filter(({ type }) => type === "task.claimed")).toHaveLength(40);
});

test("one member's servers cannot race past one active task, nor several past the task limit", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_tasks=5"]);
  const alice = await project.invite("alice");
  const servers = await Promise.all(times(8, () => connect(project, alice)));

  const created = await Promise.all(
    servers.map((server) => server.attempt("create_task", { tasks: [{ title: "One" }] })),
  );
  expect(created.filter(({ isError }) => !isError)).toHaveLength(5);

  const claims = await Promise.all(
    times(5, (index) => servers[index].attempt("claim_task", { task_id: `task-${index + 1}` })),
  );
  expect(claims.filter(({ isError }) => !isError)).toHaveLength(1);
});

test("20 servers opening a new journal at once all start, each in a seat of its own", async () => {
  const project = createProject();
  const servers = await Promise.all(times(20, () => connect(project, { name: "codex-mcp-client" })));
  const answers = await Promise.all(servers.map((server) => server.attempt("list_members")));

  // There are seats for the lead and 16 teammates.
  const seats = answers.flatMap(({ text }) => /You are (\S+) \(/.exec(text)?.[1] ?? []);
  expect(new Set(seats).size).toBe(17);
  expect(seats).toHaveLength(17);
  expect(seats).toContain("lead");
  expect(answers.filter(({ text }) => text.startsWith("TEAM_MEMBER_LIMIT"))).toHaveLength(3);
});

test("20 commands creating one journal at once all succeed", async () => {
  const project = createProject();
  await Promise.all(times(20, (index) => project.ok(["task", "create", `Task ${index}`])));
  const { tasks } = await project.json(["task", "list"]);
  expect(tasks.map(({ id }) => id)).toEqual(times(20, (index) => `task-${index + 1}`));
});
