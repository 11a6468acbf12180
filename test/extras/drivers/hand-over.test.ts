import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, eventually } from "../../support/project.ts";
import { isAlive } from "../../teammates/crew.ts";
import { openTerminal } from "../setup/terminal.ts";
import { callTool, contextFull, hang, say, usageLimit, writeFile } from "../support/steps.ts";
import { createTeam, subscribeToClaude } from "../vendors/support.ts";

const inSeconds = (seconds: number) => new Date((Math.ceil(Date.now() / 1_000) + seconds) * 1_000);
const childOf = (pid: number, pattern: string) =>
  Number(execFileSync("pgrep", ["-P", String(pid), "-f", pattern], { encoding: "utf8" }));

/** Only a subscription has usage limits. */
async function createSubscribedTeam() {
  const team = await createTeam();
  subscribeToClaude(team);
  delete team.env.ANTHROPIC_API_KEY;
  delete team.env.CLAUDE_CODE_MAX_RETRIES;
  return team;
}

test.for([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)("%s hits a five-hour limit in mid-task, and %s finishes from its edits", async ([first, second]) => {
  const { model, ok, set, reaches, events, sandbox } = await createSubscribedTeam();
  await set("clis", { [first]: { fallback: [second] } });
  const limited = model.script({ vendor: first }, callTool("claim_task"), writeFile("first.txt", "first half\n"));
  limited.otherwise = usageLimit(inSeconds(5 * 3_600));
  const finishing = model.script(
    { vendor: second },
    writeFile("second.txt", "second half\n"),
    callTool("claim_task", { status: "completed", note: "Both halves" }),
  );
  await ok(["task", "create", "Write both halves"]);

  await ok(["spawn", "alice", `--cli=${first}`, "--isolation=worktree", "--prompt=Use tabs"]);

  const { text } = await finishing.request("hand-over");
  expect(text).toMatch(/usage limit.*You hold task-1.*Write both halves.*first\.txt.*Use tabs/s);
  await ok(["wait", "--until=completed"]);
  await reaches("alice", "idle", { cli: second });
  expect(limited.requests).toHaveLength(3);
  const waking = (await events("notice.sent")).filter(({ to, quiet }) => to.includes("lead") && !quiet);
  expect(waking.filter(({ kind }) => kind.startsWith("member-"))).toEqual([]);
  await ok(["merge", "alice"]);
  expect(sandbox.git("show", "HEAD:first.txt", "HEAD:second.txt")).toBe("first half\nsecond half");
});

test("with no fallback, four teammates make no request until the reset, and then all resume", async () => {
  const { model, ok, reaches, notices } = await createSubscribedTeam();
  const kinds = { a: "claude", b: "claude", c: "codex", d: "codex" };
  const names = Object.keys(kinds);
  await Promise.all(names.map((name) => ok(["spawn", name, `--cli=${kinds[name]}`])));
  const resets: Record<string, Date> = {};
  const refused: string[] = [];
  model.unscripted.otherwise = ({ vendor, member }) => {
    resets[vendor] ??= inSeconds(10);
    if (new Date() >= resets[vendor]) return say("Back");
    refused.push(member);
    return usageLimit(resets[vendor]);
  };

  await Promise.all(["a", "c"].map((name) => ok(["send", name, "Begin"])));
  await eventually(async () => expect(await notices("member-trouble")).toHaveLength(2));
  await Promise.all(names.map((name) => ok(["send", name, `Wake up, ${name}`])));

  for (const name of names) await model.unscripted.request(`Wake up, ${name}`);
  expect(refused.sort()).toEqual(["a", "c"]);
  for (const name of names) await reaches(name, "idle");
  const told = (await notices("member-trouble")).map(({ to, content }) => `${to}: ${content.split(". ")[0]}`);
  const until = (cli: string) => resets[cli].toISOString().replace(".000", "");
  expect(told.sort()).toEqual(
    ["claude", "codex"].map((cli) => `lead,user: ${cli} is at its usage limit until ${until(cli)}`),
  );
});

describe.for([
  ["claude", ".claude/projects"],
  ["codex", ".codex/sessions"],
] as const)("%s", ([cli, conversations]) => {
  test("a full context and then a deleted conversation end in a landed task", async () => {
    const { model, ok, reaches, notices, sandbox } = await createTeam();
    const third = model.script(
      { containing: "could not be resumed" },
      callTool("claim_task", { status: "completed", note: "Both" }),
    );
    const second = model.script({ containing: "ran out of context" }, writeFile("two.txt", "2\n"), say("A pause"));
    model.script({}, callTool("claim_task"), writeFile("one.txt", "1\n")).otherwise = contextFull();
    await ok(["task", "create", "Count to two"]);
    await ok(["spawn", "alice", `--cli=${cli}`, "--isolation=worktree", "--prompt=Use tabs"]);

    expect((await second.request("hand-over")).text).toMatch(/You hold task-1.*one\.txt.*Use tabs/s);
    await second.finished();
    await reaches("alice", "idle");
    await ok(["stop"]);
    rmSync(join(sandbox.home, conversations), { recursive: true });
    await ok(["send", "alice", "Finish it"]);

    expect((await third.request("hand-over")).text).toMatch(/You hold task-1.*two\.txt.*Use tabs.*Finish it/s);
    await ok(["wait", "--until=completed"]);
    expect(await notices("member-renewed")).toHaveLength(2);
    await ok(["merge", "alice"]);
    expect(sandbox.git("show", "HEAD:one.txt", "HEAD:two.txt")).toBe("1\n2");
  });

  test("the person attaches, types and leaves, and the teammate goes on knowing what was said", async () => {
    const { model, ok, run, reaches, events, sandbox } = await createTeam();
    const script = model.script({ member: "alice" }, callTool("claim_task"), hang());
    await ok(["task", "create", "Name the bird"]);
    const { cwd } = JSON.parse(
      await ok(["--json", "spawn", "alice", `--cli=${cli}`, "--isolation=worktree", "--prompt=Think of herons"]),
    );
    await script.finished();
    expect((await run(["attach", "alice"])).stderr).toContain("needs a terminal");

    const terminal = openTerminal(sandbox, ["sh", "-c", `while :; do node ${BIN} attach alice; read _; done`]);
    await terminal.shows("Think of herons");
    await reaches("alice", "attached", {});
    script.add(
      writeFile("bird.txt", "Egbert\n"),
      callTool("send_message", { to: "lead", content: "Named" }),
      say("So be it"),
    );
    await terminal.type("Call it Egbert");
    await terminal.shows("So be it");
    await terminal.type("/exit");
    await terminal.shows("alice is back with the team");

    expect((await script.request("The person has left")).text).toMatch(/Think of herons.*Call it Egbert.*So be it/s);
    expect(await events("message.sent")).toContainEqual(expect.objectContaining({ actor: "alice", content: "Named" }));
    expect(readdirSync(cwd)).toContain("bird.txt");
    await reaches("alice", "idle");
    const [{ usage }] = await events("run.detached");
    // In a terminal, Claude Code makes requests of its own beside the three that are scripted.
    if (cli === "claude") expect([usage.input_tokens >= 300, usage.cost_usd > 0]).toEqual([true, true]);
    else expect(usage).toEqual({ input_tokens: 300, output_tokens: 30, cost_usd: 0 });
    const report = JSON.parse(await ok(["--json", "report"]));
    const spent = { input_tokens: usage.input_tokens + 200 };
    expect(report).toMatchObject({ usage: spent, tasks: [{ usage: spent }] });

    await terminal.type("Again");
    await eventually(async () => expect(await events("run.attached")).toHaveLength(2));
    const command = childOf(terminal.pid, "attach");
    const inTerminal = await eventually(() => childOf(command, "resume"));
    process.kill(command, "SIGKILL");
    await ok(["send", "alice", "Are you back?"]);
    await script.request("Are you back?");
    expect(isAlive(inTerminal)).toBe(false);
    expect((await events("run.detached"))[1].usage).toEqual({ input_tokens: 0, output_tokens: 0, cost_usd: 0 });
  });
});
