import { expect, test } from "vitest";
import { callNative, callTool, say, usageLimit, using } from "../support/steps.ts";
import { createTeam } from "../vendors/support.ts";

const longReply = using({ output: 4_000 }, callTool("list_members"));

// A budget is checked beside the model's next request, so the number of replies past it depends on the machine's load.
// These models stop replying at 12,000 tokens, and only a budget that binds within the turn can then end it.
const thenSilence = [longReply, longReply, longReply, () => new Promise<never>(() => {})];

test("what Claude Code and its subagents write counts against a budget before the turn ends", async () => {
  const { model, ok, reaches, set } = await createTeam();
  await set("member_budget_tokens", 10_000);
  const subagent = { description: "Count", prompt: "Count the herons", run_in_background: false };
  model.script({ member: "writer" }, ...thenSilence);
  model.script({ member: "delegator" }, callNative("Agent", subagent));
  model.script({ containing: subagent.prompt }, ...thenSilence);

  for (const name of ["writer", "delegator"]) {
    await ok(["spawn", name, "--cli=claude", "--prompt=Begin"]);
    const { output_tokens } = await reaches(name, "paused", {});
    expect(output_tokens).toBe(name === "writer" ? 12_000 : 12_010);
  }
});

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
