import { expect, test } from "vitest";
import { TOOLS } from "../../src/tools/index.ts";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";

const CHINESE = /\p{Script=Han}/u;

test("with language=zh, instructions, every tool's description and notices are in Chinese", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "language=zh"]);
  const planner = await join(project, "planner", "--scope", "operator", "--plan-first");
  expect(planner.client.getInstructions()).toMatch(/^Crewline 让你加入.*crewline 服务器.*send_message/);

  const { tools } = await planner.client.listTools();
  // Only a client without a descriptor is offered lead_team.
  expect(tools).toHaveLength(TOOLS.length - 1);
  for (const { name, description } of tools) expect(`${name}: ${description}`).toMatch(CHINESE);

  await project.ok(["task", "create", "解析配置", "--assignee", "planner"]);
  expect(await planner.call("wait_for_change")).toContain('task-1 "解析配置" 已指派给你且已就绪。');
});

test("a launched teammate's brief is in Chinese", async () => {
  const crew = await createCrew();
  await crew.ok(["init", "--set", "language=zh"]);
  await crew.spawn("alice", "!say 好");
  await crew.entry("alice", "prompt", 0);
  expect(crew.prompts("alice")[0]).toMatch(/^你是 "alice"，Crewline 团队 "main" 的队友。/);
});
