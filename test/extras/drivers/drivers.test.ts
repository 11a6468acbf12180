import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { type AgentOptions, startAgent } from "../../../src/agents/agent.ts";
import type { AgentEvent, PermissionRequest } from "../../../src/agents/drivers/driver.ts";
import { addUsage, NO_USAGE } from "../../../src/team/runs/state.ts";
import { settingsSchema } from "../../../src/team/settings-schema.ts";
import { eventually } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { callTool, fail, gate, hang, say, shell, using, type Vendor, writeFile } from "../support/steps.ts";

const server = {
  name: "crewline",
  command: process.execPath,
  args: [fileURLToPath(new URL("echo-server.mjs", import.meta.url))],
  env: { WORD: "hush-hush" },
  timeoutSeconds: 60,
};

async function setUp(cli: Vendor, { trusted = true } = {}) {
  const sandbox = await CliSandbox.create({ trusted });
  onTestFinished(() => sandbox.dispose());
  const script = sandbox.model.script({});

  async function start(options: Partial<AgentOptions> = {}, kind = {}) {
    const events: AgentEvent[] = [];
    const asked: PermissionRequest[] = [];
    const answers: boolean[] = [];
    const agent = await startAgent({
      settings: settingsSchema.parse({ clis: { [cli]: { env: { CLAUDE_CODE_MAX_RETRIES: "0" }, ...kind } } }),
      cli,
      cwd: sandbox.project,
      env: sandbox.env,
      onEvent: (event) => events.push(event),
      askPermission: async (request) => {
        asked.push(request);
        return { approved: answers.shift() ?? false };
      },
      ...options,
    });
    onTestFinished(() => agent.stop(1_000));
    const endings = () => events.filter((event) => event.type === "turn_ended");
    const push = (text: string) => {
      const id = randomUUID();
      agent.push(id, text);
      return id;
    };
    const ending = (index: number) => eventually(() => endings()[index] ?? expect.unreachable("The turn goes on"));
    const turn = (text: string) => {
      const next = ending(endings().length);
      push(text);
      return next;
    };
    const spent = () =>
      events.flatMap((event) => (event.type === "usage" ? event.usage : [])).reduce(addUsage, NO_USAGE);
    return { agent, events, spent, asked, answers, push, ending, turn };
  }

  return { sandbox, script, start, exists: (path: string) => existsSync(join(sandbox.project, path)) };
}

const commandLines = () => execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" });

describe.for(["claude", "codex", "gemini"] as const)("%s", (cli) => {
  test("takes a turn with its brief, tools and edits, and reports it", async () => {
    const { script, start, exists } = await setUp(cli);
    script.add(callTool("echo"), writeFile("made.txt", "text\n"), using({ cached: 5_000, thought: 7 }, say("Done")));
    const { events, spent, asked, push, ending } = await start({ brief: "You are the tester.", server });

    const id = push("Begin");

    expect(await ending(0)).toMatchObject({ outcome: "completed", isDurable: true, text: "Done" });
    expect(script.requests[0]?.text).toContain("You are the tester.");
    expect(script.requests[1]?.news).toContain("echo hush-hush");
    expect(commandLines()).not.toContain("hush-hush");
    expect(exists("made.txt")).toBe(true);
    expect(asked).toEqual([]);
    expect(events.slice(0, 2)).toEqual([{ type: "turn_started" }, { type: "seen", id }]);
    expect(events).toContainEqual({
      type: "tool_ended",
      title: expect.stringMatching(/^echo/),
      result: "echo hush-hush",
      failed: false,
    });
    expect(spent()).toMatchObject({ input_tokens: 300, output_tokens: 37 });
    expect(spent().cost_usd > 0).toBe(cli === "claude");
  });

  test("takes commands and file mentions as text, and a new model from the next turn", async () => {
    const { sandbox, script, start } = await setUp(cli);
    const secret = sandbox.write("project/secret.txt", "the-secret-word");
    const { agent, turn } = await start();
    const model = { claude: "claude-sonnet-4-5", codex: "another-model", gemini: "gemini-2.5-pro" }[cli];

    await turn(`Look at @${secret} and @secret.txt`);
    await agent.setModel(model, undefined);
    await turn("/clear");
    await turn("/memory show");

    expect(script.requests.map((request) => request.model === model)).toEqual([false, true, true]);
    expect(script.requests[1]?.news).toContain("/clear");
    expect(script.requests[2]?.text).toContain(`@${secret}`);
    expect(script.requests[2]?.text).not.toContain("the-secret-word");
  });

  test("resumes its conversation after a kill, and begins anew if there is none", async () => {
    const { script, start } = await setUp(cli);
    const first = await start({ brief: "You are the tester." });
    await first.turn("Remember the heron");
    await first.agent.stop(0);

    const second = await start({ brief: "You are the tester.", resume: first.agent.id });
    expect(second.events).toEqual([]);
    await second.turn("Which bird?");
    expect(second.agent.id).toBe(first.agent.id);
    expect(script.requests[1]?.text).toContain("Remember the heron");
    expect(script.requests[1]?.text).toContain("You are the tester.");

    const third = await start({ resume: randomUUID() });
    expect(await third.turn("Hello")).toMatchObject({ outcome: "completed" });
  });

  test("an interrupt ends the running command and drops what was not seen", async () => {
    const { script, start } = await setUp(cli);
    const sleeper = `sleep 9${Math.floor(Math.random() * 1e6)}`;
    script.add(shell(sleeper));
    const { agent, events, spent, push, ending, turn } = await start({}, { allowed_commands: ["sleep"] });
    push("Begin");
    await eventually(() => expect(commandLines().split("\n")).toContain(sleeper));
    const id = push("Too late");

    await agent.interrupt();

    expect(await ending(0)).toMatchObject({ outcome: "interrupted" });
    expect(spent().input_tokens + spent().output_tokens).toBe(110);
    await eventually(() => expect(events).toContainEqual({ type: "dropped", id }));
    await eventually(() => expect(commandLines().split("\n")).not.toContain(sleeper));
    expect(await turn("Go on")).toMatchObject({ outcome: "completed" });
    expect(script.requests.at(-1)?.text).toContain("Begin");
    expect(script.requests.at(-1)?.text).not.toContain("Too late");
  });

  test("an interrupt ends a reply that is being written", async () => {
    const { script, start } = await setUp(cli);
    script.add(hang());
    const { agent, push, ending } = await start();
    push("Begin");
    await script.finished();

    await agent.interrupt();

    expect(await ending(0)).toMatchObject({ outcome: "interrupted" });
  });

  test("asks before it reaches outside, unless the command is allowed", async () => {
    const { script, start, exists } = await setUp(cli);
    const outside = (command: string) => shell(command, { outsideSandbox: true });
    script.add(
      outside("touch ../no"),
      outside("touch ../yes"),
      outside("mkdir ../free"),
      outside("mkdir ../a; touch ../b"),
    );
    const { asked, answers, turn } = await start({}, { allowed_commands: ["mkdir"] });
    answers.push(false, true);

    await turn("Begin");

    expect(asked.map(({ command }) => command)).toEqual(["touch ../no", "touch ../yes", "mkdir ../a; touch ../b"]);
    expect(["../no", "../yes", "../free", "../b"].map(exists)).toEqual([false, true, true, false]);
  });

  test("changes nothing outside its folder, or when read-only, without approval", async () => {
    const { sandbox, script, start, exists } = await setUp(cli);
    script.add(
      writeFile(join(sandbox.root, "a"), "x\n"),
      shell("touch ../b"),
      writeFile(".git/hooks/c", "x\n"),
      say("."),
    );
    await (await start()).turn("Begin");
    script.add(writeFile("d", "x\n"), shell("touch e"), say("."));
    await (await start({ readOnly: true }, { allowed_commands: ["touch"] })).turn("Begin");

    await script.finished();
    expect(["../a", "../b", ".git/hooks/c", "d", "e"].filter(exists)).toEqual([]);
  });

  test("tells a lost login from other failures", async () => {
    const { script, start } = await setUp(cli);
    const { turn } = await start();
    script.otherwise = fail(401);
    expect(await turn("One")).toMatchObject({ outcome: "failed", trouble: { kind: "login" } });
    script.otherwise = fail(400, "Bad request");
    expect(await turn("Two")).toMatchObject({ outcome: "failed", trouble: { kind: "error" } });
    script.otherwise = say("Back");
    expect(await turn("Three")).toMatchObject({ outcome: "completed", text: "Back" });
  });

  test("refuses to start without a login", async () => {
    const { sandbox, start } = await setUp(cli);
    sandbox.write("home/.codex/config.toml", "[analytics]\nenabled = false\n[features]\nplugins = false\n");
    const env = { ...sandbox.env, ANTHROPIC_API_KEY: undefined, GEMINI_API_KEY: undefined };
    await expect(start({ env })).rejects.toThrow(`TEAM_CLI_NOT_LOGGED_IN: ${cli} is not logged in.`);
  });

  test("uses the endpoint that it is given", async () => {
    const [{ sandbox, script, start }, other] = [await setUp(cli), await setUp(cli)];
    const base_url = other.sandbox.model.url + (cli === "codex" ? "/v1" : "");
    const env = { ...sandbox.env, OTHER_KEY: "key" };
    await (await start({ env, endpoint: { base_url, api_key_env: "OTHER_KEY" } })).turn("Hello");
    expect([script.requests.length, other.script.requests.length]).toEqual([0, 1]);
  });
});

describe.for(["claude", "codex"] as const)("%s", (cli) => {
  test("takes text in mid-turn into its next request, once", async () => {
    const { script, start } = await setUp(cli);
    const step = gate(shell("sleep 2"));
    script.add(step, say("Done"));
    const { events, push, ending } = await start();
    push("Begin");
    await step.reached;
    const id = push("A word from the side");
    step.release();

    await ending(0);

    expect(script.requests.map(({ text }) => text.split("A word from the side").length - 1)).toEqual([0, 1]);
    expect(events).toContainEqual({ type: "seen", id });
  });

  test("forks a conversation that is in mid-turn into another folder, leaving the person's config alone", async () => {
    const { sandbox, script, start } = await setUp(cli, { trusted: false });
    const config = () => readFileSync(join(sandbox.home, ".codex/config.toml"), "utf8");
    const before = config();
    const elsewhere = join(sandbox.root, "elsewhere");
    sandbox.git("worktree", "add", "--quiet", elsewhere);
    const origin = await start();
    await origin.turn("Remember the heron");
    script.add(hang());
    origin.push("Think");
    await script.finished();

    script.add(writeFile("forked.txt", "x\n"));
    const fork = await start({ fork: origin.agent.id, brief: "You are the copy.", cwd: elsewhere });
    await fork.turn("Which bird?");
    await fork.agent.stop(1_000);
    script.add(writeFile("resumed.txt", "x\n"));
    await (await start({ resume: fork.agent.id, cwd: elsewhere })).turn("Again");

    expect(fork.agent.id).not.toBe(origin.agent.id);
    expect(script.requests.at(-1)?.text).toContain("Remember the heron");
    expect(script.requests.at(-1)?.text).toContain("You are the copy.");
    expect(["forked.txt", "resumed.txt"].map((file) => existsSync(join(elsewhere, file)))).toEqual([true, true]);
    expect(config()).toBe(before);
  });

  test("reports a rate limit", async () => {
    const { script, start } = await setUp(cli);
    script.otherwise = fail(429);
    expect(await (await start()).turn("One")).toMatchObject({ outcome: "failed", trouble: { kind: "rate_limit" } });
  });

  test("refuses to start if the server does not", async () => {
    const { start } = await setUp(cli);
    await expect(start({ server: { ...server, args: ["missing.js"] } })).rejects.toThrow(/TEAM_SPAWN_FAILED.*crewline/);
  });

  test("can commit in a linked worktree from inside its sandbox", async () => {
    const { sandbox, script, start } = await setUp(cli);
    const cwd = join(sandbox.root, "linked");
    sandbox.git("worktree", "add", "--quiet", cwd);
    const writableRoots = ["objects", "refs", "logs", "worktrees/linked"].map((part) =>
      join(sandbox.project, ".git", part),
    );
    script.add(shell("touch a && git add a && git commit -m Linked"));

    await (await start({ cwd, writableRoots })).turn("Commit");

    expect(sandbox.git("log", "-1", "--format=%s", "linked")).toBe("Linked");
  });
});

test.for([true, false])("Claude Code runs a project's hooks only if it is trusted: %s", async (trusted) => {
  const { sandbox, start, exists } = await setUp("claude", { trusted });
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  sandbox.write("project/.claude/settings.json", { hooks });
  await (await start()).turn("Hello");
  expect(exists("hooked")).toBe(trusted);
});
