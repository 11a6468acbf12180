import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive, killAtOnce, parentOf } from "./crew.ts";

test.for(["teammate", "supervisor", "both"])(
  "after a SIGKILL of %s, no mail is lost and nothing is left",
  async (victim) => {
    const crew = await createCrew({ disposal_timeout_ms: 1_000 });
    const { pid } = await crew.spawn("alice", "!orphan");
    const { orphan } = await crew.entry("alice", "orphan");
    await crew.reaches("alice", "idle");
    await crew.ok(["send", "alice", "!hang\nIn flight"]);
    await crew.reaches("alice", "working");
    await crew.ok(["send", "alice", "Waiting"]);
    crew.fault("no-hanging");

    const supervisor = parentOf(pid);
    killAtOnce({ teammate: [pid], supervisor: [supervisor], both: [pid, supervisor] }[victim]);
    await crew.ok(["send", "alice", "Afterwards"]);

    await eventually(() =>
      expect(crew.prompts("alice").slice(2).join()).toMatch(/In flight[\s\S]*Waiting[\s\S]*Afterwards/),
    );
    expect(new Set(crew.transcript("alice", "prompt").map(({ sessionId }) => sessionId)).size).toBe(1);
    expect(crew.transcript("alice", "orphan")).toHaveLength(1);
    expect([pid, orphan].filter(isAlive)).toEqual([]);
  },
);

test("a teammate that keeps crashing is restarted three times, then fails with one notice", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", "!crash");

  await crew.reaches("alice", "failed", { error: expect.stringContaining("exited with code 3") });

  expect(crew.transcript("alice", "opened")).toHaveLength(4);
  expect(await crew.notices("member-failed")).toMatchObject([{ to: ["lead", "user"] }]);
  expect(await crew.ok(["send", "alice", "Hello?"])).toContain("not woken: it has failed");
});

test.for([
  [401, "login_required"],
  [429, "rate_limited"],
] as const)("a %i is a state with one notice, and mail from an operator tries again", async ([code, status]) => {
  const crew = await createCrew();
  await crew.spawn("alice", `!fail ${code}`);
  await crew.reaches("alice", status, {});
  await crew.ok(["send", "alice", "Try again"]);
  await eventually(async () => expect(await crew.events("turn.ended")).toHaveLength(2));
  await crew.reaches("alice", status, {});
  expect(crew.prompts("alice")).toHaveLength(2);

  crew.fault("no-failing");
  await crew.ok(["send", "alice", "It is mended"]);

  expect(await crew.reaches("alice", "idle")).not.toHaveProperty("error");
  expect(crew.prompts("alice")[2]).toMatch(/!fail[\s\S]*Try again[\s\S]*It is mended/);
  expect(await crew.notices("member-trouble")).toHaveLength(1);
});

test.for([
  ["max_tokens", "ran out of tokens"],
  ["refusal", "refused"],
])("an ACP turn that stops with %s is a failure, and its words no report", async ([reason, cause]) => {
  const crew = await createCrew();
  await crew.spawn("alice", `!say Half an ans\n!stop ${reason}`);

  await crew.reaches("alice", "paused", { error: expect.stringContaining(cause) });

  expect(await crew.notices("member-trouble")).toHaveLength(1);
  expect((await crew.events("message.sent")).filter(({ actor }) => actor === "alice")).toEqual([]);
});

test("a login that is lost between turns is a state too", async () => {
  const crew = await createCrew();
  await crew.spawn("alice");
  await crew.ok(["stop"]);
  crew.fault("logged-out");

  await crew.ok(["send", "alice", "Hello"]);

  await crew.reaches("alice", "login_required", { unread: 1 });
  expect(await crew.events("run.launching")).toHaveLength(2);
});

test.for(["member_budget_tokens", "team_budget_tokens"])("work pauses at %s until it is raised", async (budget) => {
  const crew = await createCrew({ [budget]: 100 });
  await crew.spawn("alice", "Spend");
  await crew.reaches("alice", "paused");

  expect(await crew.ok(["send", "alice", "More"])).toContain(`not woken: it is paused at ${budget}`);
  expect((await crew.run(["spawn", "bob", "--cli=agent"])).code).toBe(budget.startsWith("team") ? 1 : 0);
  expect(crew.prompts("alice")).toHaveLength(1);
  expect(await crew.notices("member-paused")).toHaveLength(1);

  await crew.ok(["init", `--set=${budget}=1000`]);
  expect((await crew.entry("alice", "prompt", 1)).prompt).toContain("More");
});

test("a CLI that reports no cost is not launched under a budget in dollars alone", async () => {
  const crew = await createCrew({ team_budget_usd: 5 });
  expect((await crew.run(["spawn", "alice", "--cli=agent"])).stderr).toContain("team_budget_usd would not bind it");
  expect((await crew.run(["ask", "--cli=agent", "Hello"])).stderr).toContain("team_budget_usd would not bind it");

  await crew.ok(["init", "--set=team_budget_tokens=1000"]);
  expect(await crew.spawn("alice")).toMatchObject({ name: "alice" });
});

test("a secret in a kind's variables is refused, and never stored", async () => {
  const crew = await createCrew();
  const { stderr } = await crew.run(["init", '--set=clis={"claude": {"env": {"ANTHROPIC_API_KEY": "sk-private"}}}']);
  expect(stderr).toContain("clis.claude.env.ANTHROPIC_API_KEY would store a secret");
  expect(stderr + (await crew.ok(["export"]))).not.toContain("sk-private");
});

test("turns that move no task are capped, and the lead's mail does not lift the cap", async () => {
  const crew = await createCrew({ max_turns_without_progress: 2 });
  const lead = await crew.invite("lead");
  await crew.spawn("alice", "One");
  await crew.reaches("alice", "idle");
  await crew.ok(["send", "alice", "Two"], lead);
  await crew.reaches("alice", "paused");

  expect(await crew.ok(["send", "alice", "Three"], lead)).toContain("paused at max_turns_without_progress");

  await crew.ok(["task", "create", "Real work"], lead);
  expect((await crew.entry("alice", "prompt", 2)).prompt).toContain("Three");
});

test("a supervisor that is killed with no operator connected leaves nothing running", async () => {
  const crew = await createCrew();
  const { pid } = await crew.spawn("alice", "!orphan");
  const { orphan } = await crew.entry("alice", "orphan");
  await crew.reaches("alice", "idle");
  const other = await createCrew();
  const bystander = await other.spawn("bob");

  process.kill(parentOf(pid), "SIGKILL");

  await eventually(() => expect([pid, orphan].filter(isAlive)).toEqual([]));
  expect(await crew.member("alice")).toMatchObject({ status: "stopped" });
  expect(isAlive(bystander.pid)).toBe(true);
});

test("a name that is spawned again keeps what it has spent", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", "One");
  await crew.reaches("alice", "idle", { input_tokens: 90 });
  await crew.ok(["shutdown", "alice"]);

  expect(await crew.spawn("alice")).toMatchObject({ input_tokens: 90, output_tokens: 10 });
});
