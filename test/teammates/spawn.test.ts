import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive, parentOf } from "./crew.ts";

test("a teammate is launched, briefed once, mailed and shut down", async () => {
  const crew = await createCrew();
  const { pid } = await crew.spawn("alice", "!say Hello", "--description=tests");
  await crew.reaches("alice", "idle", { unread: 0, pid, cli: "agent", cwd: crew.dir, input_tokens: 90 });
  const supervisor = parentOf(pid);
  await crew.ok(["task", "create", "Write it", "--assignee=alice"]);
  await crew.entry("alice", "prompt", 1);
  await crew.ok(["send", "alice", "!call claim_task"]);
  await crew.reaches("alice", "idle", { tasks: ["task-1"] });

  expect(await crew.ok(["shutdown", "alice"])).toBe("alice is shut down. Back on the board: task-1.\n");

  const prompts = crew.prompts("alice");
  expect(prompts[0]).toMatch(/^You are "alice", a teammate .* Your role: tests\nThe others: lead; user\./);
  expect(prompts[0]).toMatch(/<team-inbound from="user" [^>]+>\n!say Hello\n<\/team-inbound>$/);
  expect(prompts.join().match(/You are/g)).toHaveLength(1);
  expect(await crew.ok(["logs", "alice"])).toMatch(/says Hello[\s\S]*runs claim_task[\s\S]*stopped/);
  expect(await crew.member("alice")).toMatchObject({ status: "shut_down", tasks: [] });
  expect(isAlive(pid)).toBe(false);
  await eventually(() => expect(isAlive(supervisor)).toBe(false));
});

test("of several spawns of one name, one wins, and a shut-down name can be spawned anew", async () => {
  const crew = await createCrew();
  const results = await Promise.all([1, 2, 3, 4].map(() => crew.run(["spawn", "alice", "--cli=agent"])));

  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1, 1]);
  expect(results.find(({ code }) => code)?.stderr).toContain("TEAM_MEMBER_NAME_TAKEN");
  expect(crew.transcript("alice", "opened")).toHaveLength(1);

  await crew.ok(["shutdown", "alice"]);
  await crew.spawn("alice");
  const [first, second] = crew.transcript("alice", "opened");
  expect(second.opened).not.toBe(first.opened);
  expect((await crew.run(["members"], { env: first.env })).stderr).toContain("TEAM_NOT_MEMBER");
});

test("a spawn that fails gives the cause, and leaves no mail or worktree", async () => {
  const crew = await createCrew(
    {},
    {
      absent: { driver: "acp", command: "no-such-program" },
      dying: { driver: "acp", command: process.execPath, args: ["-e", "console.error('Bad flag'); process.exit(2)"] },
      secretive: { command: "cat", env_from: { KEY: "NO_SUCH_VARIABLE" } },
    },
  );
  const refusal = async (...args: string[]) => (await crew.run(["spawn", "alice", "--prompt=Old", ...args])).stderr;
  crew.fault("logged-out");

  expect(await refusal("--cli=absent")).toMatch(
    /^TEAM_SPAWN_FAILED: alice did not start. "no-such-program" is not installed/,
  );
  expect(await refusal("--cli=dying")).toContain("exited with code 2: Bad flag");
  expect(await refusal("--cli=secretive")).toContain("NO_SUCH_VARIABLE is not set");
  expect(await refusal("--cli=agent")).toContain('is not logged in. It says: "This plan has ended"');
  expect(await refusal("--cli=codx")).toContain('Did you mean "codex"?');
  expect(await refusal("--cli=agent", "--model=--yolo")).toContain("not the name of a model");
  expect(await crew.member("alice")).toMatchObject({ status: "failed", unread: 0 });
  expect(await crew.events("notice.sent")).toEqual([]);

  crew.fault("logged-out", false);
  await crew.spawn("alice", "New");
  expect((await crew.entry("alice", "prompt")).prompt).not.toContain("Old");
});

test("a teammate gets its own identity and none of its parent's", async () => {
  const crew = await createCrew({}, { agent: { cwd: "sub", env_from: { API_KEY: "MY_KEY" } } });
  mkdirSync(join(crew.dir, "sub"));
  const parent = {
    CLAUDECODE: "1",
    CLAUDE_CODE_MESSAGING_TOKEN: "t",
    CLAUDE_CODE_SESSION_ID: "s",
    CODEX_THREAD_ID: "c",
  };
  const { env: lead } = await crew.invite("lead");
  const client = await connect(crew, { env: { ...parent, ...lead, MY_KEY: "hush", CLAUDE_CODE_USE_BEDROCK: "1" } });

  expect(await client.call("spawn_teammate", { name: "alice", cli: "agent" })).toContain(join(crew.dir, "sub"));

  const { env } = await crew.entry("alice", "opened");
  expect(Object.keys(parent).filter((name) => name in env)).toEqual([]);
  expect(env).toMatchObject({ API_KEY: "hush", CLAUDE_CODE_USE_BEDROCK: "1" });
  expect((await crew.run(["spawn", "bob", "--cli=agent"], { env })).stderr).toContain("TEAM_LEAD_REQUIRED");
  expect(JSON.stringify(await crew.log())).not.toContain("hush");
  expect(await client.refused("spawn_teammate", { name: "bob", cli: "claude", context: "fork" })).toContain(
    "TEAM_FORK_UNAVAILABLE",
  );
});

test("a plain command's output is mailed back to the sender, and its failure is reported", async () => {
  const shout =
    "process.stdin.on('data', (d) => (/boom/.test(d) ? process.exit(4) : console.log(String(d).toUpperCase())))";
  const crew = await createCrew({}, { shout: { command: process.execPath, args: ["-e", shout] } });
  const bob = await crew.invite("bob");
  await crew.ok(["spawn", "echo", "--cli=shout"]);
  await crew.ok(["task", "create", "Not for a bridge"]);

  await crew.ok(["send", "echo", "$(touch pwned) hello"], bob);

  const { messages } = await eventually(async () => {
    const inbox = await crew.json(["inbox"], bob);
    expect(inbox.messages).toHaveLength(1);
    return inbox;
  });
  expect(messages[0]).toMatchObject({ from: "echo", content: expect.stringContaining("$(TOUCH PWNED) HELLO") });
  expect(existsSync(join(crew.dir, "pwned"))).toBe(false);
  expect(await crew.notices("task-ready")).toEqual([]);

  await crew.ok(["send", "echo", "boom"]);
  await crew.reaches("echo", "paused", { unread: 1, error: expect.stringContaining("exited with code 4") });
});

test("the pool shares out models, and a new model applies from the next turn", async () => {
  const models = ["one", "two"].map((model) => ({ cli: "agent", model, base_url: `http://${model}.invalid` }));
  const crew = await createCrew({ model_pool: JSON.stringify({ models }) }, { agent: { models: ["small", "large"] } });
  for (const name of ["a", "b", "c"]) await crew.spawn(name);
  expect(["a", "b", "c"].map((name) => crew.transcript(name, "opened")[0].env.OPENAI_BASE_URL)).toEqual(
    ["one", "two", "one"].map((model) => `http://${model}.invalid`),
  );

  await crew.spawn("d", "Hi", "--model=small");
  await crew.entry("d", "prompt");
  expect((await crew.run(["model", "d", "huge"])).stderr).toContain("Use: small, large.");
  await crew.ok(["model", "d", "large"]);
  await crew.ok(["send", "d", "Again"]);

  await crew.entry("d", "prompt", 1);
  expect(crew.transcript("d", "prompt").map(({ model }) => model)).toEqual(["small", "large"]);
  expect(crew.transcript("d", "opened")).toHaveLength(1);
});
