import { appendFileSync, chmodSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { parse as parseJson } from "jsonc-parser";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/tools/index.ts";
import { BIN, createProject } from "../support/project.ts";
import { contentsOf, put } from "./home.ts";

const ALL = ["claude", "codex", "gemini"];
const SERVER = { command: process.execPath, args: [BIN, "mcp"] };

const LIVED_IN = {
  ".claude.json": JSON.stringify({ apiKey: "sk-private", mcpServers: { db: { command: "db" } } }, null, 2),
  ".claude/settings.json": '{\n\t"permissions": { "allow": ["Bash(ls)"], "deny": [] }\n}\n',
  ".codex/config.toml":
    '# Mine\nmodel = "o9" # fast\n\n[mcp_servers.db]\ncommand = "db"\n\n# Later\n[tui]\nscale = 1.0\n',
  ".gemini/settings.json": '// Mine\n{\n  // Dark\n  "ui": { "theme": "x" } /* keep */\n}\n',
};

function read(folder: string, name: string) {
  const text = readFileSync(join(folder, name), "utf8").replace(/^\uFEFF/, "");
  return name.endsWith(".toml") ? parseToml(text) : parseJson(text);
}

test("registers absolute paths, and approves ahead no tool that acts", async () => {
  const { ok, home } = createProject();

  await ok(["install", ...ALL]);

  const codex = read(home, ".codex/config.toml").mcp_servers.crewline;
  const gemini = read(home, ".gemini/settings.json");
  expect(read(home, ".claude.json").mcpServers.crewline).toMatchObject({ ...SERVER, alwaysLoad: true });
  expect(codex).toMatchObject({ ...SERVER, default_tools_approval_mode: "prompt" });
  expect(gemini.mcpServers.crewline).toEqual({
    ...SERVER,
    timeout: 3_660_000,
    env: {
      CREWLINE_TEAM_JOIN_COPY: "$CREWLINE_TEAM_JOIN",
      CREWLINE_JOURNAL_COPY: "$CREWLINE_JOURNAL",
      CREWLINE_TEAM_COPY: "$CREWLINE_TEAM",
    },
  });
  const approved = Object.keys(codex.tools);
  expect(read(home, ".claude/settings.json").permissions.allow).toEqual(
    approved.map((name) => `mcp__crewline__${name}`),
  );
  expect(read(home, ".claude/settings.json").permissions.ask).toEqual(
    expect.arrayContaining(["approve", "spawn_teammate", "merge_work"].map((name) => `mcp__crewline__${name}`)),
  );
  expect(gemini.tools.allowed).toEqual(approved.map((name) => `mcp_crewline_${name}`));
  expect(approved).toEqual(expect.arrayContaining(["claim_task", "send_message", "wait_for_change"]));
  for (const name of ["approve", "spawn_teammate", "merge_work"]) expect(approved).not.toContain(name);
  expect(TOOLS.map(({ name }) => name)).toEqual(expect.arrayContaining(approved));
});

test.for([
  ["an empty home", (): Record<string, string> => ({})],
  ["settings with comments", () => LIVED_IN],
  ["Windows line ends and a byte order mark", () => rewrite((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["no final line break", () => rewrite((text) => text.trimEnd())],
  ["one-line JSON", () => ({ ".claude.json": '{"a":1,"mcpServers":{"db":{}}}' })],
  ["trailing commas", () => ({ ".gemini/settings.json": '{\n  "tools": { "allowed": ["a",], },\n}\n' })],
  ["an inline table", () => ({ ".codex/config.toml": 'mcp_servers = { db = { command = "db" } }\n' })],
  ["dotted keys", () => ({ ".codex/config.toml": 'mcp_servers.db.command = "db"\n' })],
] as const)("with %s, install can be repeated and uninstall restores every byte", async ([, files]) => {
  const { ok, home } = createProject();
  for (const [name, text] of Object.entries(files())) put(home, name, text);
  const before = contentsOf(home);

  const report = await ok(["install", ...ALL]);
  const installed = contentsOf(home);
  expect(read(home, ".codex/config.toml").mcp_servers.crewline).toMatchObject(SERVER);
  for (const name of Object.keys(files()).filter((each) => each.endsWith("json"))) {
    expect(JSON.stringify(read(home, name))).toContain("crewline");
  }
  expect(report).not.toContain("sk-private");
  expect((await ok(["install", ...ALL])).match(/already set up/g)).toHaveLength(3);
  expect(contentsOf(home)).toEqual(installed);

  await ok(["uninstall", ...ALL]);
  expect(contentsOf(home)).toEqual(before);
});

function rewrite(change: (text: string) => string) {
  return Object.fromEntries(Object.entries(LIVED_IN).map(([name, text]) => [name, change(text)]));
}

test("uninstall keeps what was added after install", async () => {
  const { ok, home } = createProject();
  await ok(["install", "codex", "claude"]);
  const later = '\n# About the next table\n[projects."/a"]\ntrust_level = "trusted"\n';
  appendFileSync(join(home, ".codex/config.toml"), later);
  const { permissions } = read(home, ".claude/settings.json");
  put(home, ".claude/settings.json", JSON.stringify({ permissions: { allow: ["A", ...permissions.allow, "B"] } }));
  const skill = join(home, ".codex/skills/crewline-lead-a-team/SKILL.md");
  appendFileSync(skill, "Always ask me first.\n");

  await ok(["install", "codex"]);
  expect(await ok(["uninstall", "codex", "claude"])).toContain(`keep ${skill}`);

  expect(readFileSync(join(home, ".codex/config.toml"), "utf8")).toBe(later);
  expect(read(home, ".claude/settings.json")).toEqual({ permissions: { allow: ["A", "B"] } });
  expect(readFileSync(skill, "utf8")).toContain("Always ask me first.");
});

test("a reinstall mends the paths and keeps the user's own choices", async () => {
  const { ok, home } = createProject();
  const config = `[model_providers.mine]
env_key = "MY_KEY"

[mcp_servers.crewline]
command = "/old/node" # since 2026
args = ["/old/crewline.js", "mcp", "--team", "blue"]
env_vars = ["MINE"]

[mcp_servers.crewline.tools.send_message]
approval_mode = "prompt"
`;
  const path = put(home, ".codex/config.toml", config);

  await ok(["install", "codex"]);

  expect(read(home, ".codex/config.toml").mcp_servers.crewline).toMatchObject({
    command: process.execPath,
    args: [BIN, "mcp", "--team", "blue"],
    env_vars: expect.arrayContaining(["MINE", "MY_KEY", "CREWLINE_TEAM_JOIN", "CREWLINE_JOURNAL", "PGPASSWORD"]),
    tools: { send_message: { approval_mode: "prompt" }, claim_task: { approval_mode: "approve" } },
  });
  expect(readFileSync(path, "utf8")).toContain("# since 2026");
  await ok(["uninstall", "codex"]);
  expect(readFileSync(path, "utf8")).toBe('[model_providers.mine]\nenv_key = "MY_KEY"\n');
});

test("writes through links and keeps modes, and a new file is private", async () => {
  const { ok, home, root } = createProject();
  const target = put(root, "dotfiles/claude.json", "{}\n");
  chmodSync(target, 0o664);
  symlinkSync("../dotfiles/claude.json", join(home, ".claude.json"));
  mkdirSync(join(root, "dotfiles/claude"));
  symlinkSync(join(root, "dotfiles/claude"), join(home, ".claude"));

  await ok(["install", "claude"]);
  expect(readFileSync(target, "utf8")).toContain("crewline");
  expect(statSync(join(root, "dotfiles/claude/settings.json")).mode & 0o777).toBe(0o600);
  await ok(["uninstall", "claude"]);

  expect(contentsOf(join(root, "dotfiles"))).toEqual({ claude: null, "claude.json": "{}\n" });
  expect(statSync(target).mode & 0o777).toBe(0o664);
  for (const name of [".claude.json", ".claude"]) expect(lstatSync(join(home, name)).isSymbolicLink()).toBe(true);
});

test("--dry-run reports what install then does, and --project leaves the home alone", async () => {
  const { json, ok, home, dir } = createProject();

  const planned = await json(["install", ...ALL, "--project", "--dry-run"]);
  expect(contentsOf(dir)).toEqual({});
  expect(await json(["install", ...ALL, "--project"])).toEqual({ ...planned, dry_run: false });

  expect(read(dir, ".mcp.json").mcpServers.crewline).toMatchObject(SERVER);
  expect(contentsOf(home)).toEqual({});
  await ok(["uninstall", ...ALL, "--project"]);
  expect(contentsOf(dir)).toEqual({});
});

test.for([
  [".gemini/settings.json", '{\n  "key": "sk-private"\n  "b": 1\n}', "is not valid JSON (line 3: CommaExpected)"],
  [".gemini/settings.json", '{"tools": {},\n"tools": {}}', 'line 2: "tools" appears twice'],
  [".gemini/settings.json", "[]", "does not hold an object"],
  [".gemini/settings.json", '{"tools": {"allowed": "a"}}', "does not hold a list at tools.allowed"],
  [".gemini/settings.json", Buffer.from("\uFEFF{}", "utf16le"), "UTF-8"],
  [".gemini/settings.json", '{"mcpServers": {"crewline": {"httpUrl": "https://a.example"}}}', "by URL"],
  [".codex/config.toml", 'a = 1\nkey = "sk-private\n', "is not valid TOML (line 2, column"],
  [".codex/config.toml", "a = 1\nkey = sk-private\n", "is not valid TOML (line 2"],
  [".codex/config.toml", "[a]\nb = 1\nb = 2\n", "is not valid TOML (line 3"],
  [".codex/config.toml", "mcp_servers = 3\n", "does not hold an object at mcp_servers"],
] as const)("a bad %s stops every change: %s", async ([name, text, cause]) => {
  const { run, home } = createProject();
  const path = put(home, name, text);
  const before = contentsOf(home);

  const { code, stderr } = await run(["install", ...ALL]);

  expect(code).toBe(1);
  expect(stderr).toContain(path);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("sk-private");
  expect(contentsOf(home)).toEqual(before);
});

test("the other CLIs are registered in their own forms, which doctor reads and uninstall removes", async () => {
  const { ok, run, home } = createProject();
  const others = ["opencode", "kilo", "qwen", "copilot", "cline"];
  const file = ".config/opencode/opencode.jsonc";
  put(home, file, '{\n  // Mine\n  "permission": { "crewline_merge_work": "allow" }\n}\n');
  const before = contentsOf(home);

  await ok(["install", ...others]);

  const { mcp, permission } = read(home, file);
  expect(mcp.crewline).toMatchObject({ type: "local", command: [SERVER.command, ...SERVER.args] });
  expect(permission).toMatchObject({ crewline_approve: "ask", crewline_merge_work: "allow" });
  expect(read(home, ".qwen/settings.json").permissions.ask).toContain("mcp__crewline__spawn_teammate");
  expect((await ok(["doctor"])).match(/^ok .* starts and lists \d+ tools$/gm)).toHaveLength(others.length);
  expect((await run(["install", "cline", "--project"])).stderr).toContain("Leave --project out");
  await ok(["uninstall", ...others]);
  expect(contentsOf(home)).toEqual(before);
});

test("an unknown CLI is a usage error that lists the known ones", async () => {
  const { code, stderr } = await createProject().run(["install", "cursor"]);
  expect(code).toBe(2);
  expect(stderr).toContain("claude, codex, gemini");
});
