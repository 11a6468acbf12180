import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, say } from "../support/steps.ts";
import { createMachine } from "./machine.ts";

const VENDORS = ["claude", "codex", "gemini"] as const;
const SCOPES = { user: [], project: ["--project"] };
const CASES = VENDORS.flatMap((vendor) => (["user", "project"] as const).map((scope) => ({ vendor, scope })));

test.for(CASES)("$vendor, at $scope scope, asks only before a tool that acts", async ({ vendor, scope }) => {
  const { sandbox, run, crewline, json, prompt } = await createMachine();
  await crewline("install", vendor, ...SCOPES[scope]);
  const planner = { CREWLINE_TEAM_JOIN: await crewline("invite", "planner", "--plan-first") };
  await crewline("task", "create", "Migrate", "--id", "migrate");
  await crewline("task", "create", "Obsolete", "--id", "obsolete");
  await run("crewline", ["task", "claim", "migrate"], planner);
  await run("crewline", ["task", "plan", "migrate", "Drop the table"], planner);
  const { requests } = await json("status");
  const script = sandbox.model.script(
    { vendor },
    callTool("update_task", { task_id: "obsolete", action: "cancel" }),
    callTool("approve", { request_id: requests[0].id, approved: true }),
    say("Done"),
  );

  await prompt(vendor, "Go");

  expect(script.requests[0]?.text).toContain("Block until there is mail");
  expect(script.requests[0]?.text).toContain("crewline-lead-a-team");
  expect(script.requests[1]?.news).toContain("obsolete [cancelled]");
  expect(script.requests[2]?.news).toMatch(/permission|approval|not found|denied/i);
  expect((await json("status")).requests).toEqual(requests);
  expect((await json("doctor")).checks.filter(({ status }) => status !== "ok")).toEqual([]);
});

test.for(VENDORS)("%s passes a descriptor on, and has nothing of Crewline after uninstall", async (vendor) => {
  const { sandbox, crewline, prompt } = await createMachine();
  await crewline("install", vendor);
  const script = sandbox.model.script({ vendor }, callTool("list_members"), say("Done"));

  await prompt(vendor, "Go", { CREWLINE_TEAM_JOIN: (await crewline("invite", "alice")).trim() });
  await crewline("uninstall", vendor);
  await prompt(vendor, "Again");

  expect(script.requests[1]?.news).toContain("You are alice");
  expect(script.requests[2]?.text).toContain("Again");
  expect(script.requests[2]?.text).not.toMatch(/wait_for_change|crewline-lead-a-team/);
});

test("Gemini CLI under GitHub Actions, where it drops most variables, still joins as its descriptor says", async () => {
  const { sandbox, crewline, prompt } = await createMachine();
  await crewline("install", "gemini");
  const script = sandbox.model.script({ vendor: "gemini" }, callTool("list_members"), say("Done"));

  await prompt("gemini", "Go", { GITHUB_SHA: "1", CREWLINE_TEAM_JOIN: (await crewline("invite", "alice")).trim() });

  expect(script.requests[1]?.news).toContain("You are alice");
});

test.for([
  ["claude", "CLAUDE_CONFIG_DIR", ".claude.json"],
  ["codex", "CODEX_HOME", "config.toml"],
  ["gemini", "GEMINI_CLI_HOME", ".gemini"],
] as const)("%s finds it under %s, and uses the journal that is named", async ([vendor, variable, settings]) => {
  const { sandbox, run, prompt } = await createMachine();
  sandbox.write("elsewhere/.keep", "");
  const elsewhere = join(sandbox.root, "elsewhere");
  renameSync(join(sandbox.home, vendor === "codex" ? ".codex" : "", settings), join(elsewhere, settings));
  const env = { [variable]: elsewhere, CREWLINE_JOURNAL: join(sandbox.root, "named.db"), CREWLINE_TEAM: "blue" };
  await run("crewline", ["install", vendor], env);
  const script = sandbox.model.script(
    { vendor },
    callTool("create_task", { tasks: [{ title: "Found" }] }),
    say("Done"),
  );

  await prompt(vendor, "Go", env);

  expect(script.requests[0]?.text).toContain("crewline-lead-a-team");
  expect(await run("crewline", ["task", "list"], env)).toContain("Found");
});

test("Codex's default model, which hides tools behind scripts, gets them directly", async () => {
  const { sandbox, crewline, prompt } = await createMachine();
  const config = readFileSync(join(sandbox.home, ".codex", "config.toml"), "utf8");
  sandbox.write("home/.codex/config.toml", config.replace(/^model = .*\n/, ""));
  await crewline("install", "codex");
  const script = sandbox.model.script({ vendor: "codex" }, callTool("list_members"), say("Done"));

  await prompt("codex", "Go");

  expect(script.requests[0]?.model).toMatch(/^gpt-/);
  expect(script.requests[0]?.text).toContain("Block until there is mail");
  expect(script.requests[1]?.news).toContain("You are lead");
});

test("a plain claude mcp add works, and doctor finds it", async () => {
  const { sandbox, run, json } = await createMachine();
  await run("claude", ["mcp", "add", "crewline", "--", "crewline", "mcp"]);
  const script = sandbox.model.script({ vendor: "claude" }, callTool("list_members"), say("Done"));

  await run("claude", ["-p", "Go", "--allowedTools", "mcp__crewline"]);

  expect(script.requests[0]?.text).toContain("Block until there is mail");
  expect(script.requests[1]?.news).toContain("You are lead");
  expect((await json("doctor")).checks.at(-1)).toMatchObject({ check: "Claude Code (local)", status: "ok" });
});

test("install takes over what codex mcp add wrote, and Codex can still edit its settings", async () => {
  const { run, crewline } = await createMachine();
  await run("codex", ["mcp", "add", "crewline", "--env", "MINE=1", "--", "crewline", "mcp", "--team", "blue"]);

  await crewline("install", "codex");
  await run("codex", ["mcp", "add", "other", "--", "true"]);

  const { transport } = JSON.parse(await run("codex", ["mcp", "get", "crewline", "--json"]));
  expect(transport).toMatchObject({ command: process.execPath, env: { MINE: "1" } });
  expect(transport.args.slice(1)).toEqual(["mcp", "--team", "blue"]);
  expect(await crewline("install", "codex")).toContain("already set up");
  await crewline("uninstall", "codex");
  expect(JSON.parse(await run("codex", ["mcp", "list", "--json"]))).toMatchObject([{ name: "other" }]);
});

test.for(VENDORS)("a launched %s is itself, though its user's settings register Crewline too", async (vendor) => {
  const { sandbox, crewline, json } = await createMachine();
  await crewline("install", vendor);
  const script = sandbox.model.script({ member: "bob" }, callTool("list_members"), say("Done"));

  try {
    await crewline("spawn", "bob", "--cli", vendor, "--prompt", "Go");
    await script.finished();
  } finally {
    await crewline("stop");
  }

  expect(script.requests[1]?.news).toContain("You are bob");
  expect((await json("members")).members.map(({ name }) => name)).toEqual(["lead", "user", "bob"]);
});
