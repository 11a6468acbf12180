import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, ROOT } from "../../support/project.ts";
import { callTool, say } from "../support/steps.ts";
import { createMachine } from "./machine.ts";

const read = (path: string) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

test("the plugin and the registry entry describe this version of the package", () => {
  const { name, version, mcpName } = read("package.json");
  expect(read("skills/.claude-plugin/plugin.json").version).toBe(version);
  expect(read("server.json")).toMatchObject({ name: mcpName, version, packages: [{ identifier: name, version }] });
});

test("the plugin gives Claude Code the tools and skills, and gives a teammate no second server", async () => {
  const { sandbox, run, crewline, json } = await createMachine();
  const marketplace = join(sandbox.root, "marketplace");
  for (const part of [".claude-plugin", "skills"])
    cpSync(join(ROOT, part), join(marketplace, part), { recursive: true });
  for (const folder of [marketplace, join(marketplace, "skills")]) {
    expect(await run("claude", ["plugin", "validate", "--strict", folder])).toContain("Validation passed");
  }
  await run("claude", ["plugin", "marketplace", "add", marketplace]);
  await run("claude", ["plugin", "install", "crewline@crewline"]);
  const lead = sandbox.model.script(
    { member: null },
    callTool("create_task", { tasks: [{ title: "Ship" }] }, "plugin_crewline_crewline"),
    say("Done"),
  );

  await run("claude", ["-p", "Go", "--allowedTools", "mcp__plugin_crewline_crewline"]);

  expect(lead.requests[0]?.text).toContain("crewline:crewline-lead-a-team");
  expect((await json("task", "list")).tasks).toMatchObject([{ title: "Ship" }]);

  const alice = sandbox.model.script({ member: "alice" }, say("Hello"));
  try {
    await crewline("spawn", "alice", "--cli", "claude", "--prompt", "Hello");
    await eventually(() => expect(alice.requests).not.toEqual([]));
    expect(alice.requests[0]?.text).toContain("mcp__crewline__claim_task");
    expect(alice.requests[0]?.text).not.toContain("mcp__plugin_crewline");
  } finally {
    await crewline("stop");
  }
});
