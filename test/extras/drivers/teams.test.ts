import { execFile, execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { BIN, createProject, eventually } from "../../support/project.ts";
import { isAlive, killAtOnce, parentOf, withTeammates } from "../../teammates/crew.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { TOKENS_PER_REPLY } from "../support/model-apis.ts";
import { callTool, fail, gate, hang, say, shell, writeFile } from "../support/steps.ts";

async function setUp(options?: { trusted: boolean }) {
  const sandbox = await CliSandbox.create(options);
  const project = createProject({ git: false });
  project.onCleanup(() => sandbox.dispose());
  Object.assign(project.env, sandbox.env);
  rmSync(project.dir, { recursive: true });
  symlinkSync(sandbox.project, project.dir);

  /** Runs a real CLI as the lead, to the end of its script. */
  async function lead(cli: "claude" | "codex") {
    const server = { command: process.execPath, args: [BIN, "mcp"] };
    const table = `command = "node"\nargs = ${JSON.stringify(server.args)}\nrequired = true\ndefault_tools_approval_mode = "approve"`;
    const variables = `env_vars = ${JSON.stringify(Object.keys(sandbox.env))}`;
    appendFileSync(join(sandbox.home, ".codex/config.toml"), `\n[mcp_servers.crewline]\n${table}\n${variables}\n`);
    const config = JSON.stringify({ mcpServers: { crewline: server } });
    const args = {
      claude: ["--print", "Lead the herons", `--mcp-config=${config}`, "--allowedTools=mcp__crewline"],
      codex: ["exec", "Lead the herons"],
    };
    const running = promisify(execFile)(cli, args[cli], { cwd: sandbox.project, env: sandbox.env });
    project.onCleanup(() => running.child.kill());
    running.child.stdin?.end();
    await running;
  }

  return { ...withTeammates(project), sandbox, model: sandbox.model, lead };
}

/** The `crewline mcp` at the end of a CLI's line of descent. */
function serverBelow(pid: number): number {
  const child = Number.parseInt(
    execFileSync("pgrep", ["-P", String(pid), "-f", "app-server|crewline.js"], { encoding: "utf8" }),
    10,
  );
  return execFileSync("ps", ["-o", "args=", "-p", String(child)]).includes(BIN) ? child : serverBelow(child);
}

const doTask = (file: string) => [
  callTool("claim_task"),
  writeFile(file, `${file}\n`),
  callTool("claim_task", { status: "completed", note: `Wrote ${file}` }),
  say("Done"),
];

test.for([
  ["claude", ["codex", "gemini"]],
  ["codex", ["claude"]],
] as const)("a %s lead spawns %j, who finish a graph that edits files", { timeout: 300_000 }, async ([cli, mates]) => {
  const { model, lead, sandbox, json, events } = await setUp();
  const owners = [...mates, mates[0]];
  const tasks = owners.map((assignee, index) => ({
    title: `Write part-${index}.txt`,
    task_id: `part-${index}`,
    depends_on: index > 0 ? [`part-${index - 1}`] : [],
    assignee,
  }));
  const scripts = mates.map((name) =>
    model.script(
      { member: name },
      ...tasks.filter(({ assignee }) => assignee === name).flatMap(({ task_id }) => doTask(`${task_id}.txt`)),
    ),
  );
  const leading = model.script(
    { member: null },
    ...mates.map((name) => callTool("spawn_teammate", { name, cli: name })),
    callTool("create_task", { tasks }),
  );
  leading.otherwise = ({ text }) =>
    text.includes(`Wrote part-${mates.length}.txt`) ? say("All done") : callTool("wait_for_change", { timeout_s: 60 });

  await lead(cli);

  expect((await json(["task", "list"])).tasks).toMatchObject(
    tasks.map(({ assignee }) => ({ assignee, status: "completed" })),
  );
  expect(sandbox.git("status", "--short")).toBe(tasks.map(({ task_id }) => `?? ${task_id}.txt`).join("\n"));
  expect(scripts[0]?.requests.at(-1)?.text).toContain(`Wrote part-${mates.length - 1}.txt`);
  expect(await events("request.opened")).toEqual([]);
  expect(model.unscripted.requests).toEqual([]);
});

describe.for(["claude", "codex"] as const)("%s", (cli) => {
  test("mail sent in mid-turn is in the next model request, exactly once and as text", async () => {
    const { model, ok, reaches, sandbox } = await setUp();
    const secret = sandbox.write("secret.txt", "the-secret-word");
    const thinking = gate(callTool("list_members"));
    const waiting = gate(callTool("wait_for_change", { timeout_s: 100 }));
    const script = model.script({ member: "alice" }, thinking, waiting, say("Done"));
    await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Begin"]);
    await thinking.reached;

    await ok(["send", "alice", "/clear"]);
    await ok(["send", "alice", `Read @${secret}`]);
    await eventually(async () => expect(await ok(["logs", "alice"])).toContain("Read @"));
    thinking.release();
    // Until the supervisor has stored the CLI's receipt, a wait ends at once for that same mail.
    await waiting.reached;
    await reaches("alice", "working");
    waiting.release();
    await reaches("alice", "working", { activity: expect.stringContaining("wait_for_change"), unread: 0 });
    await ok(["send", "alice", "Stop waiting"]);
    await reaches("alice", "idle");

    // If the wait ends before the CLI has the push, the mail takes one request more.
    const requests = [...script.requests.slice(0, 2), ...script.requests.slice(-1)];
    const counts = (word: string) => requests.map(({ text }) => text.split(word).length - 1);
    expect(counts("\n/clear\n")).toEqual([0, 1, 1]);
    expect(counts(`Read @${secret}`)).toEqual([0, 1, 1]);
    expect(counts("Stop waiting")).toEqual([0, 0, 1]);
    expect(counts("the-secret-word")).toEqual([0, 0, 0]);
  });

  test("a fork starts from the lead's conversation, and only on the same CLI", async () => {
    const { model, lead } = await setUp();
    const copy = model.script({ member: "copy" }, say("I am the copy"));
    const other = cli === "claude" ? "codex" : "claude";
    const leading = model.script(
      { member: null },
      callTool("spawn_teammate", { name: "other", cli: other, context: "fork" }),
      callTool("spawn_teammate", { name: "copy", cli, context: "fork", prompt: "Carry on" }),
    );

    await lead(cli);

    expect(leading.requests[1]?.news).toContain(`TEAM_FORK_UNAVAILABLE: Your conversation is ${cli}'s`);
    expect((await copy.request("Carry on")).text).toContain("Lead the herons");
  });

  test("a plan-first teammate can write only once its plan is approved", async () => {
    const { model, ok, events, reaches, dir } = await setUp();
    await ok(["task", "create", "Work"]);
    const plan = callTool("submit_plan", { task_id: "task-1", plan: "Write it" });
    const script = model.script(
      { member: "alice" },
      shell("touch early.txt"),
      plan,
      say("Waiting"),
      shell("touch late.txt"),
    );
    await ok(["spawn", "alice", `--cli=${cli}`, "--plan-first", "--prompt=Plan it"]);
    await eventually(async () => expect(await events("turn.ended")).toHaveLength(1));

    await ok(["approve", (await events("request.opened"))[0].request_id]);

    await script.finished();
    await reaches("alice", "idle");
    expect(["early.txt", "late.txt"].map((file) => existsSync(join(dir, file)))).toEqual([false, true]);
  });

  test("a shutdown asks first, and a token budget stops a turn that would not end", async () => {
    const { model, ok, reaches } = await setUp();
    await ok(["init", "--set=member_budget_tokens=500", "--set=disposal_timeout_ms=120000"]);
    const waiting = model.script({ member: "alice" }, callTool("wait_for_change", { timeout_s: 5 }));
    waiting.otherwise = ({ news }) =>
      news.includes("shut down") ? say("Goodbye") : callTool("wait_for_change", { timeout_s: 5 });
    model.script({ member: "bob" }).otherwise = callTool("list_members");

    await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Wait"]);
    await waiting.finished();
    await ok(["shutdown", "alice"]);
    await ok(["spawn", "bob", `--cli=${cli}`, "--prompt=Loop"]);

    expect(waiting.requests.at(-1)?.news).toContain('<team-event kind="shutdown" ');
    await reaches("bob", "paused", {});
  });

  test("a teammate's shell can neither act as the person nor write to the journal", async () => {
    const { model, ok, json } = await setUp();
    const crewline = `node ${BIN} invite eve --scope operator`;
    const script = model.script(
      { member: "alice" },
      shell(crewline),
      shell(`env -u CREWLINE_TEAM_JOIN ${crewline}`),
      say("."),
    );

    await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Try"]);

    await script.finished();
    for (const { news } of script.requests.slice(1, 3)) expect(news).toMatch(/TEAM_[A-Z_]+: /);
    expect((await json(["members"])).members.map(({ name }) => name)).toEqual(["lead", "user", "alice"]);
  });
});

describe.for(["claude", "codex", "gemini"] as const)("%s", (cli) => {
  test("after a SIGKILL of the teammate, the supervisor or both, the conversation goes on with no mail lost", {
    timeout: 300_000,
  }, async () => {
    const { model, ok, reaches, events } = await setUp();
    const script = model.script({ member: "alice" });
    await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Remember the heron"]);

    for (const victim of ["teammate", "supervisor", "both"] as const) {
      const { pid } = await reaches("alice", "idle");
      const supervisor = parentOf(pid);
      script.add(hang());
      await ok(["send", "alice", `Seen by ${victim}`]);
      await script.finished();
      await ok(["send", "alice", `Queued for ${victim}`]);
      // The minus takes the CLI's own helper processes along, as a crash of the machine would.
      killAtOnce({ teammate: [pid], supervisor: [supervisor], both: [-pid, supervisor] }[victim]);
      await ok(["send", "alice", `After ${victim}`]);

      const { text } = await script.request(`After ${victim}`);
      for (const word of ["Remember the heron", `Seen by ${victim}`, `Queued for ${victim}`])
        expect(text).toContain(word);
      expect(isAlive(pid)).toBe(false);
    }
    expect(new Set((await events("turn.started")).map(({ conversation }) => conversation)).size).toBe(1);
  });

  test("after a stop nothing remains, not even a grandchild that ignores SIGTERM", async () => {
    const { model, ok, reaches, sandbox, events, dir } = await setUp();
    const configs = [".codex/config.toml", ".gemini/settings.json", ".gemini/trustedFolders.json"];
    const config = () => configs.map((file) => readFileSync(join(sandbox.home, file), "utf8"));
    const before = config();
    sandbox.write("project/stubborn.sh", `trap "" TERM HUP; echo $$ > stubborn.pid; while :; do sleep 1; done\n`);
    const command = "setsid -f sh stubborn.sh >/dev/null 2>&1; sleep 1000";
    model.script({ member: "alice" }, shell(command, { outsideSandbox: true }));
    const { pid } = JSON.parse(await ok(["--json", "spawn", "alice", `--cli=${cli}`, "--prompt=Begin"]));
    await reaches("alice", "waiting_for_approval");
    await ok(["approve", (await events("request.opened"))[0].request_id]);
    const grandchild = await eventually(
      () => Number(readFileSync(join(dir, "stubborn.pid"), "utf8")) || expect.unreachable(),
    );
    const supervisor = parentOf(pid);

    await ok(["stop"]);

    expect([pid, grandchild].filter(isAlive)).toEqual([]);
    await eventually(() => expect(isAlive(supervisor)).toBe(false));
    expect(config()).toEqual(before);
  });
});

test("a rate limit that the CLI keeps retrying is a state with one notice, which ends by itself", async () => {
  const { model, ok, reaches, notices } = await setUp();
  const script = model.script({ member: "alice" });
  script.otherwise = fail(429);
  await ok(["spawn", "alice", "--cli=claude", "--prompt=Begin"]);

  await reaches("alice", "rate_limited");
  script.otherwise = say("Back");

  expect((await reaches("alice", "idle")).cost_usd).toBeGreaterThan(0);
  expect(await notices("member-trouble")).toHaveLength(1);
});

test.for([true, false])(
  "Gemini CLI gets its tools in a worktree only if the project is trusted: %s",
  async (trusted) => {
    const { run } = await setUp({ trusted });
    const { stdout, stderr } = await run(["spawn", "alice", "--cli=gemini", "--isolation=worktree"]);
    expect(stdout + stderr).toContain(trusted ? "alice is up" : "gemini did not start Crewline's tools");
  },
);

test("a cost budget stops a turn that would not end, and the cost is counted once", async () => {
  const { model, ok, reaches } = await setUp();
  const script = model.script({ member: "alice" }, callTool("list_members"), say("Done"));
  await ok(["init", "--set=member_budget_usd=1000"]);
  await ok(["spawn", "alice", "--cli=claude", "--prompt=Begin"]);
  const perRequest = (await reaches("alice", "idle")).cost_usd / 2;
  await ok(["init", `--set=member_budget_usd=${perRequest * 4.5}`]);
  script.otherwise = callTool("list_members");

  await ok(["send", "alice", "Loop"]);

  const { cost_usd, output_tokens } = await reaches("alice", "paused", {});
  expect(cost_usd / perRequest).toBeCloseTo(output_tokens / TOKENS_PER_REPLY.output);
});

test("a Claude Code that is killed during a command leaves none of its sandbox's files in the project", async () => {
  const { model, ok, reaches, sandbox, dir } = await setUp();
  model.script({ member: "alice" }, shell("touch begun; sleep 1000"));
  await ok(["spawn", "alice", "--cli=claude", "--prompt=Begin"]);
  await eventually(() => expect(existsSync(join(dir, "begun"))).toBe(true));

  process.kill((await reaches("alice", "working")).pid, "SIGKILL");

  await reaches("alice", "idle");
  expect(sandbox.git("status", "--short")).toBe("?? begun");
  sandbox.git("config", "still.works", "yes");
});

test("a Codex whose server has died gets its tools back for the next turn", async () => {
  const { model, ok, reaches } = await setUp();
  const script = model.script({ member: "alice" }, say("Hello"), callTool("list_members"));
  await ok(["spawn", "alice", "--cli=codex", "--prompt=Begin"]);
  const server = serverBelow((await reaches("alice", "idle")).pid);
  process.kill(server, "SIGKILL");
  await eventually(() => expect(isAlive(server)).toBe(false));

  await ok(["send", "alice", "Who is there?"]);

  expect((await script.request(({ news }) => news.includes("alice (member)"))).text).toContain("Begin");
});

test.for(["claude", "codex", "gemini"])("%s is itself even where the person has installed Crewline", async (cli) => {
  const { model, ok, reaches, events } = await setUp();
  const script = model.script(
    { member: "alice" },
    callTool("update_task", { task_id: "task-1", action: "release" }),
    callTool("list_members"),
    say("Done"),
  );
  await ok(["install", cli]);

  await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Begin"]);

  await reaches("alice", "idle");
  expect(script.requests.at(-1)?.news).toContain("You are alice (member)");
  expect([...(await events("member.seated")), ...(await events("request.opened"))]).toEqual([]);
});
