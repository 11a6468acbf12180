import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { eventuallyShown, memberOf, serve } from "../../serve/support.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { callTool, gate, say } from "../support/steps.ts";
import { withPostgres } from "./support.ts";

const newProject = withPostgres();

test.for([
  ["claude", ".claude.json", ["-p", "Go", "--allowedTools", "mcp__crewline"]],
  ["codex", ".codex/config.toml", ["exec", "-c", 'mcp_servers.crewline.default_tools_approval_mode="approve"', "Go"]],
] as const)("%s, registered as `invite --url` says, works through serve", async ([vendor, config, args]) => {
  const { project } = await newProject();
  const sandbox = await CliSandbox.create();
  onTestFinished(() => sandbox.dispose());
  const server = await serve(project);
  const { token, ...commands } = await project.json(["invite", "alice", "--url", new URL(server.url).origin]);
  const run = (file: string, ...words: string[]) => {
    const env = { ...sandbox.env, CREWLINE_TOKEN: token };
    const running = promisify(execFile)(file, words, { cwd: sandbox.project, env });
    running.child.stdin?.end();
    return running;
  };
  await run("sh", "-c", commands[vendor]);
  expect(commands[vendor] + readFileSync(join(sandbox.home, config), "utf8")).not.toContain(token);

  await project.ok(["task", "create", "Port the parser"]);
  const thinking = gate(callTool("wait_for_change"));
  const script = sandbox.model.script(
    { vendor },
    callTool("claim_task"),
    thinking,
    callTool("claim_task", { status: "completed", note: "Ported" }),
    say("All done"),
  );
  const working = run(vendor, ...args);

  expect((await thinking.reached).news).toContain("task-1 [in_progress @alice]");
  expect(await memberOf(project, "alice")).toMatchObject({ status: "online" });
  thinking.release();
  await project.ok(["send", "alice", "Mind the tabs"]);
  expect((await working).stdout).toContain("All done");
  expect(script.requests[2].news).toContain("Mind the tabs");
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ status: "completed" });
  await eventuallyShown(project, "alice", { unread: 0 });
  // Claude Code opens its stream only after some seconds, so a run this short may not get to say goodbye.
  if (vendor === "codex") await eventuallyShown(project, "alice", { status: "offline" });
  expect(server.output.stderr).toBe("");
});
