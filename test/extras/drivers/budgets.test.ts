import { expect, test } from "vitest";
import { createCrew } from "../../teammates/crew.ts";
import { callNative, callTool, gate, say, usageLimit, using } from "../support/steps.ts";
import { createTeam } from "../vendors/support.ts";

const longReply = using({ output: 4_000 }, callTool("list_members"));

// A budget is checked beside the model's next request, so the number of replies past it depends on the machine's load.
// These models stop replying at 12,000 tokens, and only a budget that binds within the turn can then end it.
const thenSilence = [longReply, longReply, longReply, () => new Promise<never>(() => {})];

const subagent = { description: "Count", prompt: "Count the herons", run_in_background: false };

test.for([
  ["writer", "member_budget_tokens", 10_000, { output_tokens: 12_000 }],
  ["delegator", "member_budget_tokens", 10_000, { output_tokens: 12_010 }],
  ["delegator", "member_budget_usd", 0.05, {}],
] as const)(
  "what a Claude Code %s spends counts against %s before the turn ends",
  async ([name, budget, most, spent]) => {
    const { model, ok, reaches, set } = await createTeam();
    await set(budget, most);
    model.script({ member: "writer" }, ...thenSilence);
    model.script({ member: "delegator" }, callNative("Agent", subagent));
    model.script({ containing: subagent.prompt }, ...thenSilence);

    await ok(["spawn", name, "--cli=claude", "--prompt=Begin"]);

    expect(await reaches(name, "paused", {})).toMatchObject(spent);
  },
);

test("the count that Codex repeats at a usage limit is not counted again, and does not clear the limit", async () => {
  const { model, ok, reaches, events } = await createTeam();
  const script = model.script({ member: "alice" }, say("Done"));
  script.otherwise = usageLimit(new Date(Date.now() + 3_600_000));
  await ok(["spawn", "alice", "--cli=codex", "--prompt=Begin"]);
  await reaches("alice", "idle");

  await ok(["send", "alice", "Again"]);

  expect(await reaches("alice", "rate_limited", {})).toMatchObject({ input_tokens: 100, output_tokens: 10 });
  await ok(["stop"]);
  expect((await events("turn.ended")).map(({ usage }) => usage.input_tokens)).toEqual([100, 0]);
  expect((await events("run.troubled")).filter(({ trouble }) => !trouble)).toEqual([]);
});

test("Gemini CLI's count has its thoughts and no cache reads, and an interrupted turn counts too", async () => {
  const { model, ok, reaches, events } = await createTeam();
  const thinking = gate(say("Too late"));
  const first = using({ cached: 5_000, thought: 7 }, say("Done"));
  model.script({ member: "alice" }, first, using({ input: 6_000 }, callTool("list_members")), thinking);
  await ok(["spawn", "alice", "--cli=gemini", "--prompt=Begin"]);
  await reaches("alice", "idle");
  await ok(["send", "alice", "Again"]);
  await thinking.reached;
  await ok(["interrupt", "alice"]);
  await reaches("alice", "idle", {});

  const [whole, interrupted] = (await events("turn.ended")).map(({ usage }) => usage);
  expect.soft(whole).toMatchObject({ input_tokens: 100, output_tokens: 17 });
  expect(interrupted.input_tokens).toBeGreaterThan(0);
});

test("Hermes's running totals and its cost are counted once, and it is refused plan_first", async () => {
  const crew = await createCrew();
  await crew.ok(["init", `--set=clis=${JSON.stringify({ hermes: crew.agent })}`]);
  const total = (inputTokens: number, outputTokens: number, dollars: number) =>
    `!cost ${dollars}\n!usage ${JSON.stringify({ inputTokens, outputTokens })}`;
  await crew.ok(["spawn", "alice", "--cli=hermes", `--prompt=${total(1_000, 10, 0.5)}`]);
  await crew.reaches("alice", "idle");
  await crew.ok(["send", "alice", total(2_100, 30, 2)]);
  await crew.entry("alice", "prompt", 1);

  expect
    .soft(await crew.reaches("alice", "idle"))
    .toMatchObject({ input_tokens: 2_100, output_tokens: 30, cost_usd: 2 });
  expect((await crew.run(["spawn", "bob", "--cli=hermes", "--plan-first"])).stderr).toContain(
    "cannot be kept read-only",
  );
});
