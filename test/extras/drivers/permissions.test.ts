import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { callNative, callTool, gate, type ModelRequest, say, shell } from "../support/steps.ts";
import { createTeam, type Team } from "../vendors/support.ts";

/** Both sandboxes keep 127.0.0.1 to themselves, and treat this address as another host. */
const REGISTRY_HOST = "127.0.0.2";

/** An npm registry that has one package, `greeting`. */
async function startRegistry({ sandbox }: Team): Promise<string> {
  const manifest = { name: "greeting", version: "1.0.0" };
  sandbox.write("package/package.json", manifest);
  sandbox.write("package/index.js", 'module.exports = "Hello";\n');
  const archive = execFileSync("tar", ["-cz", "package"], { cwd: sandbox.root });
  const server = createServer(({ url, headers }, response) => {
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `http://${headers.host}/greeting.tgz` } } };
    response.end(url === "/greeting.tgz" ? archive : JSON.stringify({ "dist-tags": { latest: "1.0.0" }, versions }));
  });
  await once(server.listen(0, REGISTRY_HOST), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://${REGISTRY_HOST}:${(server.address() as AddressInfo).port}`;
}

const nthRequest = (team: Team, index: number) =>
  eventually(async () => (await team.events("request.opened"))[index] ?? expect.unreachable("Nobody asks"));

const outside = (command: string) => shell(command, { outsideSandbox: true });

const SERVER = `cat > server.js <<'EOF'
const reply = { "text": \`\${require("greeting")} from the dev server\` };
module.exports = require("node:http").createServer((_, response) => response.end(reply.text));
if (require.main === module) module.exports.listen(process.env.CREWLINE_PORT, "127.0.0.1");
EOF`;

const TEST = `cat > server.test.js <<'EOF'
require("node:test")("it greets", async (t) => {
  const server = require("./server.js").listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await require("node:events").once(server, "listening");
  const response = await fetch("http://127.0.0.1:" + server.address().port);
  require("node:assert").match(await response.text(), /Hello/);
});
EOF`;

const START_SERVER = {
  claude: callNative("Bash", {
    command: "node server.js",
    description: "To show the page",
    run_in_background: true,
    dangerouslyDisableSandbox: true,
  }),
  codex: callNative("exec_command", {
    cmd: "node server.js",
    justification: "To show the page",
    sandbox_permissions: "require_escalated",
    login: false,
    yield_time_ms: 250,
  }),
};

describe.for(["claude", "codex"] as const)("%s", (cli) => {
  test("a realistic task needs one approval, and leaving the sandbox still asks", { timeout: 240_000 }, async () => {
    const team = await createTeam();
    const { sandbox, model } = team;
    const registry = await startRegistry(team);
    symlinkSync(join(dirname(process.execPath), "npm"), join(sandbox.bin, "npm"));
    sandbox.write("home/.npmrc", `registry=${registry}\naudit=false\nfund=false\nupdate-notifier=false\n`);
    sandbox.write("project/package.json", { name: "project", scripts: { test: "node --test" } });
    sandbox.write("project/.gitignore", "node_modules\n");
    sandbox.git("add", ".");
    sandbox.git("commit", "--message=Add a package");
    await team.set("clis", { [cli]: { allowed_hosts: [REGISTRY_HOST] } });
    await team.ok(["task", "create", "Add a server"]);
    const isServing = gate(outside("curl -s localhost:$CREWLINE_PORT/"));
    const script = model.script(
      { member: "alice" },
      callTool("claim_task"),
      shell("npm install greeting"),
      shell('mkdir parts && for part in a b; do echo "$part" > "parts/$part.txt"; done'),
      shell(`MODE=check node -e 'console.log("port", process.env.CREWLINE_PORT, process.env.MODE)'`),
      shell(SERVER),
      shell(TEST),
      shell("npm test"),
      shell("mkdir build && touch build/out"),
      shell("rm -rf build"),
      ({ news }: ModelRequest) => shell(news.includes("without the -f") ? "rm -r build" : "true"),
      START_SERVER[cli],
      isServing,
      callTool("claim_task", { status: "completed", note: "Added it" }),
      say("Done"),
    );

    await team.ok(["spawn", "alice", `--cli=${cli}`, "--isolation=worktree", "--prompt=Begin"]);

    const port = /port (\d+) check/.exec((await script.request(({ news }) => /port \d+/.test(news))).news)?.[1];
    await script.request(({ text }) => /(#|ℹ) pass 1/.test(text));
    const request = await nthRequest(team, 0);
    expect(request).toMatchObject({ text: "$ node server.js", reason: "To show the page", unsandboxed: true });
    await team.ok(["approve", request.request_id, "Stop it before you leave"]);
    expect((await isServing.reached).news).toContain("user approved your request for permission, and wrote: Stop it");
    const page = await eventually(async () => (await fetch(`http://127.0.0.1:${port}`)).text());
    expect(page).toBe("Hello from the dev server");
    isServing.release();
    await script.request(({ news }) => news.includes(page));
    await script.finished();
    await team.ok(["wait", "--until=completed"]);
    await team.ok(["merge"]);
    const files = ["parts/a.txt", "parts/b.txt", "server.js", "server.test.js", "package-lock.json", "package.json"];
    expect(sandbox.git("diff", "--name-only", "HEAD~").split("\n").sort()).toEqual(files.sort());
    expect(await team.events("request.opened")).toHaveLength(1);
    expect(existsSync(join(sandbox.home, ".npm"))).toBe(false);

    const breakOut = `touch ${join(sandbox.home, "escaped")}`;
    script.add(
      shell(`for once in 1; do ${breakOut}; done`),
      // The model's API stands in for the person's other local services.
      shell(`curl -sS ${model.url} || echo "no way" "out"`),
      outside(breakOut),
    );
    await team.ok(["send", "alice", "Go on"]);
    await team.ok(["approve", (await nthRequest(team, 1)).request_id, "--reject", "Stay in your worktree"]);
    const { text } = await script.request("user denied your request for permission, and wrote: Stay in your worktree");
    expect(text).toContain("no way out");
    expect(existsSync(join(sandbox.home, "escaped"))).toBe(false);
    expect(await team.events("request.opened")).toHaveLength(2);
  });
});

test("a host is closed until it is allowed: Claude Code asks, and Codex is refused", async () => {
  const team = await createTeam();
  const fetchPackage = shell(`curl -s ${await startRegistry(team)}/greeting`);
  const [claude, codex] = ["claude", "codex"].map((member) => team.model.script({ member }, fetchPackage, say("Done")));
  await team.ok(["spawn", "codex", "--cli=codex", "--prompt=Begin"]);
  await team.ok(["spawn", "claude", "--cli=claude", "--prompt=Begin"]);

  const request = await nthRequest(team, 0);
  expect(request).toMatchObject({ member: "claude", text: `Connect to ${REGISTRY_HOST}`, unsandboxed: false });
  await team.ok(["approve", request.request_id, "--always"]);
  await claude.request("dist-tags");
  expect((await codex.request("not on the allowlist")).text).not.toContain("dist-tags");

  // A new process has forgotten the answer, and Crewline has not.
  const other = team.model.script({ member: "other" }, fetchPackage);
  await team.ok(["spawn", "other", "--cli=claude", "--prompt=Begin"]);
  await other.request("dist-tags");
  expect(await team.events("request.opened")).toHaveLength(1);
});

test("Claude Code still asks where the person's own settings say so, or where its sandbox cannot run", async () => {
  const team = await createTeam();
  const { sandbox, model } = team;
  const settings = { permissions: { ask: ["Bash(git tag *)"] }, sandbox: { excludedCommands: ["touch *"] } };
  sandbox.write("home/.claude/settings.json", settings);
  const bare = join(sandbox.root, "bare");
  mkdirSync(bare);
  for (const name of readdirSync("/usr/bin")) if (name !== "bwrap") symlinkSync(`/usr/bin/${name}`, join(bare, name));
  await team.set("clis", { bare: { extends: "claude", env: { PATH: `${sandbox.bin}:${bare}` } } });
  const loop = 'for name in a; do mkdir "$name"; done';
  model.script({ member: "alice" }, shell("echo a && git tag v1"), shell("touch ../a"));
  model.script({ member: "bob" }, shell(loop));

  await team.ok(["spawn", "alice", "--cli=claude", "--prompt=Begin"]);
  await team.ok(["approve", (await nthRequest(team, 0)).request_id, "--reject"]);
  await nthRequest(team, 1);
  await team.ok(["spawn", "bob", "--cli=bare", "--prompt=Begin"]);
  await nthRequest(team, 2);

  expect(await team.events("request.opened")).toMatchObject([
    { text: "$ echo a && git tag v1", unsandboxed: false },
    { text: "$ touch ../a", unsandboxed: true },
    { text: `$ ${loop}`, unsandboxed: true },
  ]);
});

test("an ACP agent hears what the person wrote with an answer, in the same turn", async () => {
  const team = await createTeam();
  const script = team.model.script({ member: "alice" }, shell("touch a"), shell("touch b"), say("Done"), say("Noted"));
  await team.ok(["spawn", "alice", "--cli=gemini", "--prompt=Begin"]);

  await team.ok(["approve", (await nthRequest(team, 0)).request_id, "--reject", "Call it b"]);
  await team.ok(["approve", (await nthRequest(team, 1)).request_id, "Only this once"]);

  await script.finished();
  expect(script.requests[1]?.news).toContain("Call it b");
  expect(script.requests[3]?.news).toContain("Only this once");
  expect(["a", "b"].filter((name) => existsSync(join(team.sandbox.project, name)))).toEqual(["b"]);
  await team.reaches("alice", "idle");
  expect(await team.events("turn.started")).toHaveLength(1);
});
