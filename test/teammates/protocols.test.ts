import { expect, test } from "vitest";
import { driver as acp } from "../../src/agents/drivers/acp.ts";
import { driver as codex } from "../../src/agents/drivers/codex.ts";
import { vendor as hermes } from "../../src/agents/vendors/hermes.ts";
import { converse } from "./converse.ts";

// Messages that the protocols' schemas allow, and that the installed CLIs do not send on cue.

test("an ACP agent that offers its model as an option has it set that way", async () => {
  const configOptions = [
    { id: "mode", category: "mode" },
    { id: "llm", category: "model" },
  ];
  const { conversation, received } = await converse(acp, {
    results: { "session/new": { sessionId: "s", configOptions } },
  });
  await conversation.setModel("large", undefined);
  expect(received.at(-1)).toEqual({
    method: "session/set_config_option",
    params: { sessionId: "s", configId: "llm", value: "large" },
  });
});

test("an ACP request that names its call only by id is shown whole", async () => {
  const { conversation, update, request, asked } = await converse(acp);
  conversation.push("push", "Tidy up");
  update({ sessionUpdate: "tool_call", toolCallId: "c", kind: "execute", title: "Shell" });
  update({ sessionUpdate: "tool_call_update", toolCallId: "c", kind: null, rawInput: { command: "rm -r build" } });
  await request({ toolCallId: "c" });
  await asked({ text: "$ rm -r build", command: "rm -r build", unsandboxed: true });
});

test.for([
  ["/project/a.ts", "allow_once"],
  ["/project/a.ts, /project/b.ts", "allow_once"],
  ["/project/a.ts, /elsewhere/b.ts", "reject_once"],
  ["/project/.git/config", "reject_once"],
])("an edit that names %s only in its diff, as Hermes does, gets %s", async ([path, optionId]) => {
  const { request } = await converse(acp);
  const content = [{ type: "diff", path, newText: "text" }];
  expect(await request({ toolCallId: "c", kind: "edit", content })).toEqual({ outcome: "selected", optionId });
});

const context = (used: number, amount?: number) => ({
  sessionUpdate: "usage_update",
  used,
  size: 100_000,
  cost: amount && { amount, currency: "USD" },
});

test("Hermes's running totals are counted once, without cache reads", async () => {
  const { turn, spent } = await converse(acp, { vendor: hermes });
  const total = (inputTokens: number, cachedReadTokens: number, outputTokens: number) => ({
    stopReason: "end_turn",
    usage: { inputTokens, cachedReadTokens, outputTokens, thoughtTokens: 5 },
  });
  await turn([], total(1_000, 0, 10));
  await turn([], total(2_100, 1_000, 30));
  expect(spent()).toMatchObject({ input_tokens: 1_100, output_tokens: 30 });

  // Another model starts a new total.
  await turn([], total(500, 0, 10));
  expect(spent()).toMatchObject({ input_tokens: 1_600, output_tokens: 40 });
});

test("an ACP conversation's cost is counted as it grows, and not again after a resume", async () => {
  const done = { stopReason: "end_turn" };
  const first = await converse(acp);
  await first.turn([context(100, 0.25), context(200, 0.5)], done);
  await first.turn([context(300, 2)], done);
  expect(first.spent()).toEqual({ input_tokens: 300, output_tokens: 0, cost_usd: 2 });

  const second = await converse(acp, { resume: "s", history: [context(300, 2)] });
  await second.turn([context(350, 3)], done);
  expect(second.spent()).toEqual({ input_tokens: 50, output_tokens: 0, cost_usd: 1 });
});

test.each([
  ["item/commandExecution/requestApproval", { networkApprovalContext: { host: "example.com" } }, "example.com"],
  ["item/commandExecution/requestApproval", { additionalPermissions: { fileSystem: { write: ["/srv"] } } }, "/srv"],
  ["item/fileChange/requestApproval", { grantRoot: "/srv" }, "/srv"],
])("Codex's %s shows all that it would grant: %j", async (method, params, shown) => {
  const { rpc, asked } = await converse(codex);
  await rpc.request(method, params);
  await asked(expect.objectContaining({ text: expect.stringContaining(shown) }));
});
