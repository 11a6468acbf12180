import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

test("a finished job is an archive to read, and open clients go on in an empty team with its settings", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_tasks=7"]);
  expect((await project.run(["finish"])).stderr).toContain("Nothing has happened");
  const invited = await project.invite("alice");
  const lead = await connect(project, { name: "claude-code" });
  await lead.call("create_task", { tasks: [{ task_id: "api", title: "First job" }] });
  const second = await connect(project, { name: "codex-mcp-client" });
  await second.call("claim_task");
  await project.ok(["send", "lead", "Old orders"]);
  expect((await project.run(["finish"], { env: { CLAUDECODE: "1" } })).stderr).toContain("TEAM_USER_REQUIRED");

  const { archive } = await project.json(["finish"]);
  expect(await second.call("view_task")).toMatch(/You are codex.*No open tasks/s);
  expect(await lead.call("create_task", { tasks: [{ task_id: "api", title: "Second job" }] })).not.toContain("Old");
  expect((await project.run(["members"], invited)).stderr).toContain("TEAM_NOT_MEMBER");
  expect((await project.json(["init"])).settings.max_tasks).toBe(7);
  expect((await project.json(["teams"])).teams).toMatchObject([
    { name: "main", archived: false, teammates: ["codex"] },
    { name: archive, archived: true, tasks: { open: 1 } },
  ]);
  expect(await project.ok(["task", "get", "api", "--team", archive])).toContain("First job");
  expect((await project.run(["send", "lead", "Hi", "--team", archive])).stderr).toContain("TEAM_ARCHIVED");

  expect(await project.ok(["prune", "--yes"])).toContain("No archive or log is older than 30 days");
  expect(await project.ok(["prune", "--older-than", "0"])).toContain(`would remove:\n  the archive ${archive}`);
  expect((await project.json(["prune", "--older-than", "0", "--yes"])).archives).toHaveLength(1);
  expect((await project.json(["teams"])).teams).toMatchObject([{ name: "main", tasks: { open: 1 } }]);
});

test("a second client leads a team of its own in one call, and its shell follows it", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_tasks=7"]);
  const first = await connect(project, { name: "codex-mcp-client" });
  const second = await connect(project, { name: "claude-code" });
  const listBytes = async () =>
    Buffer.byteLength(JSON.stringify({ jsonrpc: "2.0", id: 1, result: await second.client.listTools() }));
  expect(await listBytes()).toBeLessThanOrEqual(8_800);
  await first.call("create_task", { tasks: [{ title: "The first job" }] });
  expect(await second.call("claim_task")).toContain("call lead_team");
  expect(await listBytes()).toBeLessThanOrEqual(5_000);
  expect(await second.refused("lead_team", { name: "docs" })).toContain("You hold task-1");
  await second.call("update_task", { task_id: "task-1", action: "release" });
  expect(await second.refused("lead_team", { name: "main" })).toContain("has a lead");

  await second.call("lead_team", { name: "docs" });
  expect(await second.toolNames()).toContain("spawn_teammate");
  expect(await second.call("create_task", { tasks: [{ title: "The second job" }] })).toContain("task-1");
  expect(await project.json(["status"], { env: { CLAUDECODE: "1" } })).toMatchObject({ team: "docs", you: "lead" });
  expect((await project.json(["init", "--team", "docs"])).settings.max_tasks).toBe(7);
  expect(await first.call("view_task")).not.toContain("The second job");
  // A journal in PostgreSQL may hold other projects' teams.
  const { settings } = await project.json(["init", "--team", "third"]);
  expect(settings.max_tasks).toBe(project.env.CREWLINE_JOURNAL ? 256 : 7);
});
