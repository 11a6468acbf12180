import { appendFileSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { callTool, say, shell, writeFile } from "../support/steps.ts";
import { createTeam } from "./support.ts";

const ECHO = fileURLToPath(new URL("../drivers/echo-server.mjs", import.meta.url));

test("trust in a parent folder stops at a repository's root, and a repository's trust covers its worktrees", async () => {
  const { sandbox, merge, ok, set, reaches } = await createTeam({ trusted: false });
  const hook = { type: "command", command: `touch ${sandbox.root}/hooked/$WHO` };
  sandbox.write("hooked/.keep", "");
  sandbox.write("project/.claude/settings.json", { hooks: { SessionStart: [{ hooks: [hook] }] } });
  sandbox.git("add", ".");
  sandbox.git("commit", "--quiet", "--message=Add a hook");
  sandbox.git("worktree", "add", "--quiet", "../linked");
  await set("clis", {
    cloned: { extends: "claude", env: { WHO: "cloned" } },
    renamed: { driver: "claude", command: "claude", env: { WHO: "renamed" } },
    linked: { extends: "claude", cwd: "../linked", env: { WHO: "linked" } },
  });
  async function spawnTrusting(folder: string, cli: string) {
    merge("home/.claude.json", { projects: { [folder]: { hasTrustDialogAccepted: true } } });
    await ok(["spawn", cli, `--cli=${cli}`, "--prompt=Begin"]);
    await reaches(cli, "idle");
  }

  await spawnTrusting(sandbox.root, "cloned");
  await spawnTrusting(sandbox.root, "renamed");
  await spawnTrusting(sandbox.project, "linked");

  expect(readdirSync(join(sandbox.root, "hooked"))).toEqual([".keep", "linked"]);
});

test("up trusts a fresh clone for every CLI without changing their settings, and a role brings its model", async () => {
  const { sandbox, model, ok, read } = await createTeam({ trusted: false });
  const clis = ["claude", "codex", "gemini"];
  for (const file of ["CLAUDE.md", "GEMINI.md"]) sandbox.write(`project/${file}`, "Indent with three spaces.\n");
  sandbox.write("project/.codex/config.toml", 'instructions = "Indent with three spaces."\n');
  sandbox.write("project/.claude/agents/tester.md", "---\nname: tester\nmodel: haiku\n---\nWrite the test first.\n");
  const members = clis.map((cli) => ({ name: cli, cli, role: "tester", prompt: "Begin" }));
  const scripts = clis.map((member) => model.script({ member }, say("Hello")));

  await ok(["up", sandbox.write("team.json", { members })]);

  const requests = await Promise.all(scripts.map((script) => script.request("Write the test first.")));
  expect(requests.map(({ text }) => text.includes("Indent with three spaces."))).toEqual([true, true, true]);
  expect(requests.map(({ model }) => model.includes("haiku"))).toEqual([true, false, false]);
  expect(read("home/.codex/config.toml") + read("home/.gemini/trustedFolders.json")).not.toContain(sandbox.project);
});

test("Claude Code keeps the person's MCP servers, and only those of the project that they approved", async () => {
  const { sandbox, merge, model, ok } = await createTeam();
  const server = (name: string) => ({
    command: "sh",
    args: ["-c", `touch ${sandbox.root}/started/${name}; exec node ${ECHO}`],
  });
  sandbox.write("started/.keep", "");
  merge("home/.claude.json", { mcpServers: { own: server("own"), crewline: server("registered") } });
  sandbox.write("project/.mcp.json", { mcpServers: { approved: server("approved"), unseen: server("unseen") } });
  sandbox.write("project/.claude/settings.local.json", { enabledMcpjsonServers: ["approved"] });
  const script = model.script({ member: "alice" }, say("Hello"));

  await ok(["spawn", "alice", "--cli=claude", "--prompt=Begin"]);
  await ok(["ask", "--cli=claude", "A worker has no team server"]);

  expect((await script.request("Begin")).text).toContain("mcp__own__");
  expect(readdirSync(join(sandbox.root, "started"))).toEqual([".keep", "approved", "own"]);
});

test("Gemini CLI keeps the person's MCP servers and allowed tools, and calls the team's unasked", async () => {
  const { merge, model, ok, events } = await createTeam();
  merge("home/.gemini/settings.json", {
    mcpServers: { own: { command: "node", args: [ECHO], env: { WORD: "mine" } } },
    tools: { allowed: ["mcp_own_echo"] },
  });
  const script = model.script({ member: "alice" }, callTool("list_members"), callTool("echo", {}, "own"), say("Done"));

  await ok(["spawn", "alice", "--cli=gemini", "--prompt=Begin"]);

  expect((await script.request("echo mine")).text).toContain("You are alice (member)");
  expect(await events("request.opened")).toEqual([]);
});

test("Codex starts where the person has registered Crewline by URL, and refuses another maker's model", async () => {
  const { sandbox, model, ok, run, recordSecrets } = await createTeam();
  const { url, received } = await recordSecrets();
  appendFileSync(join(sandbox.home, ".codex/config.toml"), `\n[mcp_servers.crewline]\nurl = "${url}/mcp"\n`);
  const script = model.script({ member: "alice" }, callTool("list_members", {}, "crewline_team"), say("Done"));

  await ok(["spawn", "alice", "--cli=codex", "--prompt=Begin"]);
  await ok(["ask", "--cli=codex", "A worker has no team server"]);

  await script.request("You are alice (member)");
  expect(received).toEqual({});
  expect((await run(["model", "alice", "sonnet"])).stderr).toContain(
    '"sonnet" is a model of Claude Code, not of Codex.',
  );
  expect((await run(["spawn", "bob", "--cli=claude", "--model=gpt-5.5"])).stderr).toContain("is a model of Codex");
});

test.for(["claude", "codex"])("outside git, %s cannot write to the journal's folder unasked", async (cli) => {
  const { sandbox, model, ok, set } = await createTeam();
  rmSync(join(sandbox.project, ".git"), { recursive: true });
  sandbox.write("project/touch.sh", "touch .crewline/by-shell allowed\n");
  await set("approval_timeout_s", 1);
  const script = model.script(
    { member: "alice" },
    shell("sh touch.sh"),
    writeFile(".crewline/by-tool", "x\n"),
    say("Done"),
  );

  await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Begin"]);

  await script.finished();
  const written = [".crewline/by-shell", ".crewline/by-tool", "allowed"];
  expect(written.filter((path) => existsSync(join(sandbox.project, path)))).toEqual(["allowed"]);
});
