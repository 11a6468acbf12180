import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { usageSince } from "../../src/agents/vendors/claude-transcript.ts";
import { markDelivered, sendMessage } from "../../src/team/mail/rules.ts";
import { hasWakingMail } from "../../src/team/mail/state.ts";
import { Ledger } from "../../src/team/report/ledger.ts";
import { SYSTEM, USER } from "../../src/team/roster/state.ts";
import { attach, detach } from "../../src/team/runs/attach.ts";
import { renewConversation } from "../../src/team/runs/hand-over.ts";
import { beginLaunch, finishLaunch, noteExit, retry } from "../../src/team/runs/lifecycle.ts";
import { launchedMember, ofRun, requestRun } from "../../src/team/runs/orders.ts";
import { NO_USAGE } from "../../src/team/runs/state.ts";
import { dueHandOver, isWanted, retryTime } from "../../src/team/runs/status.ts";
import { endTurn } from "../../src/team/runs/turns.ts";
import { saveState } from "../../src/team/state.ts";
import { ScheduledTeam } from "../schedule/team.ts";
import { createProject, eventually } from "../support/project.ts";
import { MemoryTeam, replay } from "../support/rules.ts";
import { createCrew } from "./crew.ts";

test("a lost login hands the task to the first fallback that starts, and wakes nobody", async () => {
  const crew = await createCrew();
  const spare = { ...crew.agent, env: { ...crew.agent.env, NEVER_FAILS: "1" } };
  const missing = { driver: "acp", command: "no-such-program" };
  const clis = { agent: { ...crew.agent, fallback: ["missing", "spare"] }, missing, spare };
  await crew.ok(["init", `--set=clis=${JSON.stringify(clis)}`]);
  expect((await crew.run(["init", '--set=clis={"codex":{"fallback":["cluade"]}}'])).stderr).toContain('mean "claude"');
  await crew.spawn("alice", "Use tabs");
  await crew.reaches("alice", "idle");
  await crew.ok(["task", "create", "Port the parser", "--assignee=alice"]);

  await crew.ok(["send", "alice", '!call claim_task {"task_id":"task-1"}\n!fail 401']);

  await eventually(() => expect(crew.prompts("alice").at(-1)).toMatch(/lost its login.*You hold task-1.*Use tabs/s));
  await crew.reaches("alice", "idle", { cli: "spare", tasks: ["task-1"] });
  expect([...(await crew.notices("member-trouble")), ...(await crew.notices("member-renewed"))]).toMatchObject([
    { quiet: true, content: expect.stringContaining("not logged in") },
    { quiet: true, content: expect.stringMatching(/cannot go on under missing.*no-such-program/) },
    { quiet: true, content: expect.stringContaining("now runs on spare") },
  ]);
  expect((await crew.run(["attach", "alice"])).stderr).toContain("Only a Claude Code or Codex conversation");
});

const HOUR = 3_600_000;

test("a worker falls back on the other kinds in `workers`, and new workers avoid the limited one", () => {
  const team = new ScheduledTeam([], { workers: { kinds: ["claude", "codex"], max: 4 } });
  team.post({ a: {} });
  team.beginTurn("claude-1");
  const trouble = { kind: "rate_limit", detail: "", resets_at: new Date(team.now + HOUR).toISOString() };

  team.supervise("claude-1", (draft, member) =>
    endTurn(draft, member, { outcome: "failed", isDurable: true, usage: NO_USAGE, trouble }),
  );
  team.supervise("claude-1", (draft, member) => renewConversation(draft, member, dueHandOver(draft.state, member)));
  team.post({ b: {} });

  expect(launchedMember(team.state, "claude-1").run.cli).toBe("codex");
  expect(team.holders()).toEqual({ a: "claude-1", b: "codex-1" });
  expect(team.wakes("lead")).toEqual([]);

  // The hand-over note is given until the CLI has saved it, even if that turn fails.
  const noteAfterFailure = (isDurable: boolean) => {
    team.beginTurn("claude-1");
    team.supervise("claude-1", (draft, member) =>
      endTurn(draft, member, { outcome: "failed", isDurable, usage: NO_USAGE }),
    );
    return launchedMember(team.state, "claude-1").run.renewal;
  };
  expect([false, true].map(noteAfterFailure)).toEqual(["limit", undefined]);
});

const KINDS = ["claude", "codex", "gemini"];

/** A supervisor over the pure rules, with CLIs whose accounts the story puts at their limits. */
function simulate(clis: object, { saysReset = true, kinds = {} } = {}) {
  const team = new MemoryTeam();
  const resets: Record<string, number> = {};
  const refusals = new Set<string>();
  const requests: { name: string; time: number }[] = [];
  const write = (name, rule) => team.write(SYSTEM, (draft) => rule(draft, launchedMember(draft.state, name)));
  team.write(USER, (draft) => draft.emit({ type: "team.configured", settings: { clis } }));

  function takeTurn(name: string, cli: string) {
    write(name, (draft, member) => {
      draft.emit({ type: "turn.started", ...ofRun(member), conversation: "c" });
      markDelivered(draft, name, { after: member.mailbox.last, offset: 0 });
    });
    const isLimited = resets[cli] > team.now;
    const resets_at = isLimited && saysReset ? new Date(resets[cli]).toISOString() : undefined;
    const trouble = isLimited && { kind: "rate_limit", detail: "", resets_at };
    requests.push({ name, time: team.now });
    const end = { outcome: isLimited ? "failed" : "completed", isDurable: true, usage: NO_USAGE, trouble };
    write(name, (draft, member) => endTurn(draft, member, end));
    if (!resets_at) return;
    // Once a limit is known, no member asks again before its reset.
    expect(refusals).not.toContain(`${cli} ${resets[cli]}`);
    refusals.add(`${cli} ${resets[cli]}`);
  }

  /** Takes one step for the member, and says whether there was one. */
  function step(name: string) {
    const member = launchedMember(team.state, name);
    const handOver = dueHandOver(team.state, member);
    if (handOver && member.run.tree) write(name, (draft) => noteExit(draft, member));
    else if (handOver) write(name, (draft) => renewConversation(draft, member, handOver));
    else if (retryTime(team.state, member) <= team.now) write(name, retry);
    else if (!isWanted(team.state, member)) return false;
    else if (!member.run.tree) write(name, (draft) => beginLaunch(draft, member, { mark: "m", born: 0 }, "hash"));
    else if (member.run.phase === "starting") write(name, (draft) => finishLaunch(draft, member, { cwd: "/project" }));
    else takeTurn(name, member.run.cli);
    return true;
  }

  function settle() {
    for (let steps = 0; KINDS.filter(step).length > 0; steps++) expect(steps).toBeLessThan(50);
  }

  for (const cli of KINDS) {
    team.write(USER, (draft, me) =>
      requestRun(draft, me, { name: cli, launch: { cli: kinds[cli] ?? cli, host: "here", cwd: "/project" } }),
    );
  }
  return { team, resets, refusals, requests, settle };
}

/** Three members of the kind `claude` are mailed while the API refuses it for an hour, and never says until when. */
function refuseForAnHour(clis: object) {
  const { team, resets, requests, settle } = simulate(clis, {
    saysReset: false,
    kinds: { codex: "claude", gemini: "claude" },
  });
  const start = team.now;
  resets.claude = start + HOUR;
  for (const to of KINDS) team.write(USER, (draft) => sendMessage(draft, { to, content: "Go on" }));
  for (; team.now < start + 2 * HOUR; team.now += 1_000) settle();
  expect(KINDS.filter((name) => hasWakingMail(launchedMember(team.state, name)))).toEqual([]);
  expect(saveState(replay(team.events))).toEqual(saveState(team.state));
  return {
    minutes: requests.map(({ time }) => Math.floor((time - start) / 60_000)),
    notices: (kind: string) => team.events.filter((event) => event.kind === kind),
  };
}

test("a 429 with no reset time is probed by one member for all, ever more seldom, and with the same mail", () => {
  const { minutes, notices } = refuseForAnHour({});

  expect(minutes).toEqual([0, 1, 2, 4, 8, 16, 31, 46, 61, 61, 61]);
  expect(notices("carry-on").length).toBeLessThanOrEqual(KINDS.length);
  expect(notices("member-trouble")).toHaveLength(1);
});

test("a 429 that goes on counts as a long limit, and the fallback takes over without waking the lead", () => {
  const { minutes, notices } = refuseForAnHour({ claude: { fallback: ["codex"] } });

  expect(minutes).toEqual([0, 1, 2, 4, 4, 4, 4]);
  expect(notices("member-renewed")).toHaveLength(KINDS.length);
  expect(notices("member-trouble")).toMatchObject([{ quiet: true }]);
});

test("under any limits, nobody asks early, no unnamed vendor gets the work, and all mail is read in the end", () => {
  const kind = fc.constantFrom(...KINDS);
  const fallbacks = fc.dictionary(kind, fc.record({ fallback: fc.subarray(KINDS) }));
  const moves = fc.tuple(fc.constantFrom("mail", "limit", "wait"), kind, fc.constantFrom(HOUR / 60, HOUR, 5 * HOUR));
  const check = (clis, story, saysReset) => {
    const { team, resets, refusals, settle } = simulate(clis, { saysReset });
    for (const [move, name, ms] of [...story, ["wait", "", 6 * HOUR]]) {
      if (move === "mail") team.write(USER, (draft) => sendMessage(draft, { to: name, content: "Go on" }));
      if (move === "limit" && !(resets[name] > team.now)) resets[name] = team.now + ms;
      if (move === "wait") team.now += ms;
      settle();
      for (const name of KINDS) {
        expect([name, ...(clis[name]?.fallback ?? [])]).toContain(launchedMember(team.state, name).run.cli);
      }
    }
    expect(KINDS.filter((name) => hasWakingMail(launchedMember(team.state, name)))).toEqual([]);
    if (saysReset) expect(team.events.filter(({ kind }) => kind === "member-trouble")).toHaveLength(refusals.size);
    expect(saveState(replay(team.events))).toEqual(saveState(team.state));
  };
  fc.assert(fc.property(fallbacks, fc.array(moves, { minLength: 15, maxLength: 30 }), fc.boolean(), check), {
    seed: 5,
    numRuns: 100,
  });
});

test("full contexts pause a member only within one task, and it tries again once the person has been in", () => {
  const team = new ScheduledTeam([], { workers: { kinds: ["claude"], max: 1 } });
  const name = "claude-1";
  const member = () => launchedMember(team.state, name);
  function fillContext() {
    const trouble = { kind: "context_full", detail: "" };
    team.supervise(name, (draft) => draft.emit({ type: "turn.started", ...ofRun(member()), conversation: "c" }));
    team.supervise(name, (draft) =>
      endTurn(draft, member(), { outcome: "failed", isDurable: true, usage: NO_USAGE, trouble }),
    );
    const handOver = dueHandOver(team.state, member());
    if (handOver) team.supervise(name, (draft) => renewConversation(draft, member(), handOver));
    return handOver?.reason ?? "paused";
  }
  team.post({ a: {} });
  team.beginTurn(name);
  expect([1, 2].map(fillContext)).toEqual(["context", "context"]);
  team.complete("a");
  team.post({ b: {} });
  expect(team.holders()).toEqual({ b: name });
  expect([1, 2, 3, 4].map(fillContext)).toEqual(["context", "context", "context", "paused"]);

  team.write(USER, (draft, me) => attach(draft, me, name, { mark: "terminal", born: 0 }));
  team.write(SYSTEM, (draft) => detach(draft, name, "terminal", NO_USAGE));

  expect(isWanted(team.state, member())).toBe(true);
});

test("what a killed Claude Code used in the terminal is read from its replies, each counted once", async () => {
  const { root } = createProject({ git: false });
  const reply = (id: string, minute: number) => ({
    type: "assistant",
    timestamp: `2027-01-01T00:0${minute}:00.000Z`,
    message: { id, usage: { input_tokens: 100, cache_read_input_tokens: 5_000, output_tokens: 10 } },
  });
  const total = { type: "cost-state", modelUsage: { opus: { inputTokens: 100, outputTokens: 10, costUSD: 1 } } };
  const lines = [reply("a", 1), total, reply("b", 3), reply("b", 3), reply("c", 4)].map((each) => JSON.stringify(each));
  mkdirSync(join(root, "projects/shop"), { recursive: true });
  writeFileSync(join(root, "projects/shop/id.jsonl"), `${lines.join("\n")}\n{"type":"assis`);

  const usage = await usageSince("id", "2027-01-01T00:02:00.000Z", { CLAUDE_CONFIG_DIR: root });

  expect(usage).toEqual({ input_tokens: 200, output_tokens: 20, cost_usd: 0 });
});

test("what the person spends while attached counts against a budget, or is named as unknown", () => {
  const { team, settle } = simulate({});
  team.write(USER, (draft) => draft.emit({ type: "team.configured", settings: { team_budget_tokens: 100 } }));
  team.write(USER, (draft) => sendMessage(draft, { to: "*", content: "Go on" }));
  settle();
  const ledger = new Ledger();

  for (const [name, usage] of Object.entries({ claude: undefined, codex: { ...NO_USAGE, input_tokens: 100 } })) {
    team.write(USER, (draft, me) => attach(draft, me, name, { mark: "terminal", born: 0 }));
    team.write(SYSTEM, (draft) => detach(draft, name, "terminal", usage));
  }

  for (const event of team.events) ledger.record(event);
  expect([...ledger.unmetered]).toEqual(["claude"]);
  expect(team.events.filter(({ kind }) => kind === "member-paused")).toMatchObject([
    { content: expect.stringContaining("The team is paused at team_budget_tokens") },
  ]);
});
