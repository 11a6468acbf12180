import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect, test } from "vitest";
import { connect, ERAS, join } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";

test.each(ERAS)("starting and listing create nothing on disk (%s)", async (era) => {
  const project = createProject({ git: false });
  const server = await connect(project, { era });
  expect(await server.toolNames()).toContain("claim_task");
  await server.close();
  expect([readdirSync(project.dir), readdirSync(project.home)]).toEqual([[], []]);
});

test.each([
  ["alice", 5_000],
  ["lead", 8_800],
])("%s's tool list is flat, loaded up front and within %d bytes", async (name, budget) => {
  const { client } = await join(createProject(), name);
  const { tools } = await client.listTools();
  const reply = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools } });
  expect(Buffer.byteLength(reply)).toBeLessThanOrEqual(budget);
  expect(reply).not.toMatch(/anyOf|oneOf|allOf|\$ref|"type":\[/);
  for (const tool of tools) expect(tool._meta).toMatchObject({ "anthropic/alwaysLoad": true });
  expect(client.getInstructions().slice(0, 250)).toMatch(/crewline server's tools.*send_message.*wait_for_change\./);
});

async function waitingServer(project) {
  const server = project.start(["mcp"]);
  const send = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "raw", version: "1" };
  send({ id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  send({ id: 1, method: "tools/call", params: { name: "wait_for_change", arguments: { timeout_s: 3600 } } });
  await eventually(async () => expect(await project.ok(["members"])).toContain("online"));
  return server;
}

test.each(["SIGINT", "SIGTERM", "EOF"] as const)("a waiting server exits on %s", async (how) => {
  const { child, done } = await waitingServer(createProject());
  if (how === "EOF") child.stdin.end();
  else child.kill(how);
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});

test("a server exits on EPIPE, and the mail that it could not write stays unread", async () => {
  const project = createProject();
  const { child, done } = await waitingServer(project);
  child.stdout.destroy();
  await project.ok(["send", "lead", "Into the void"]);
  expect((await done).code).toBe(0);
  expect(await project.ok(["inbox"], await project.invite("lead"))).toContain("Into the void");
});

test("arguments are taken as models send them", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  const tasks = '[{"title":1.5,"task_id":7,"content":null,"assignee":""},{"title":"b","depends_on":"[\\"7\\"]"}]';
  await lead.call("create_task", { tasks });
  await lead.call("update_task", {
    task_id: "task-1",
    expected_revision: "1",
    title: "B",
    depends_on: [],
    action: null,
  });
  expect((await project.json(["task", "list"])).tasks).toMatchObject([
    { id: "7", title: "1.5", assignee: null },
    { id: "task-1", title: "B", depends_on: ["7"] },
  ]);
  expect(await lead.call("update_task", { task_id: "task-1", depends_on: [] })).toContain("[pending]");

  await lead.call("send_message", { to: "user", content: '{"a": [1]}', quiet: "false" });
  expect((await project.log()).at(-1)).toEqual(expect.objectContaining({ content: '{"a": [1]}' }));
  expect((await project.log()).at(-1).quiet).toBeUndefined();
});

test.each([
  ["send_message", { to: "user", contents: "x" }, 'Unknown parameter "contents". Did you mean "content"?'],
  ["create_task", { tasks: [{ title: "x", deps: [] }] }, 'Unknown parameter "deps" in tasks[0].'],
  ["create_task", { tasks: [{ title: "x".repeat(201) }] }, "tasks[0].title is 201 characters; the limit is 200."],
  ["create_task", { tasks: [{ title: " " }] }, "tasks[0].title is empty."],
  ["create_task", { tasks: [] }, "tasks is empty."],
  ["claim_task", { status: "done" }, 'status cannot be "done". Use one of: claimed, completed.'],
  ["wait_for_change", { timeout_s: 3601 }, "timeout_s is 3601; the limit is 3600."],
  ["wait_for_change", { timeout_s: "soon" }, 'timeout_s must be of type number, not "soon".'],
  ["send_message", { to: "user", content: "é".repeat(32_769) }, "The message is 65538 bytes; the limit is 65536."],
  ["send_message", { to: "lead", content: "x" }, "TEAM_SELF_MESSAGE"],
  ["view_tasks", {}, 'Did you mean "view_task"?'],
])("%s refuses bad input and writes nothing (%#)", async (tool, args, cause) => {
  const project = createProject();
  const lead = await join(project, "lead");
  await lead.call("list_members");
  const before = await project.log();
  const refusal = await lead.refused(tool, args);
  expect(refusal).toMatch(/^TEAM_[A-Z_]+: /);
  expect(refusal).toContain(cause);
  expect(await project.log()).toEqual(before);
});

test("long lists and long tasks come in pages under 10 KB that miss nothing", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  const content = "长".repeat(16_000);
  const tasks = Array.from({ length: 230 }, (_, index) => ({ title: "t".repeat(150), content: index ? "" : content }));
  await lead.call("create_task", { tasks });
  await lead.call("claim_task");
  for (let done = 0; done < 120; done++) await lead.call("claim_task", { status: "completed", claim_next: true });

  async function pages(args) {
    let all = "";
    for (let cursor: string | undefined = "0"; cursor; ) {
      const page = await lead.call("view_task", { ...args, cursor });
      expect(Buffer.byteLength(page)).toBeLessThan(10_000);
      all += `${page}\n`;
      cursor = /cursor=(\d+)/.exec(page)?.[1];
    }
    return all;
  }
  const ids = (text: string) => text.match(/^task-\d+/gm);
  expect([...ids(await pages({ status: "completed" })), ...ids(await pages({}))]).toEqual(
    tasks.map((_, index) => `task-${index + 1}`),
  );
  expect((await pages({ task_id: "task-1" })).replace(/[^长]/g, "")).toBe(content);
});

test("one journal serves every worktree and subfolder, and is owner-only", async () => {
  const project = createProject();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], {
      cwd: project.dir,
      env: project.env,
      stdio: "pipe",
    });
  git("commit", "--allow-empty", "-m", "Start");
  git("worktree", "add", "../linked");
  const deep = joinPath(project.root, "linked", "a", "b");
  mkdirSync(deep, { recursive: true });

  await (await connect(project, { cwd: deep })).call("create_task", { tasks: [{ title: "From afar" }] });
  git("clean", "-fdx");
  expect(await project.ok(["task", "list"])).toContain("From afar");
  const folder = joinPath(project.dir, ".git", "crewline");
  for (const name of ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })]) {
    expect(statSync(joinPath(folder, name)).mode & 0o077).toBe(0);
  }
});
