import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { driver as acp } from "../../src/agents/drivers/acp.ts";
import { ClaudeOutput } from "../../src/agents/drivers/claude-output.ts";
import { CodexOutput } from "../../src/agents/drivers/codex-output.ts";
import type { AgentEvent } from "../../src/agents/drivers/driver.ts";
import { readLines } from "../../src/process/json-lines.ts";
import { converse } from "./converse.ts";

const RUNS = { seed: 3, numRuns: 300 };

/** An object of the right outline, any of whose fields may be missing or of any type. */
const loosely = (shape) =>
  fc.record(
    Object.fromEntries(
      Object.entries(shape).map(([key, value]) => {
        const fitting = Array.isArray(value) ? fc.constantFrom(...value) : value;
        return [key, fc.oneof({ weight: 6, arbitrary: fitting }, fc.jsonValue({ maxDepth: 2 }))];
      }),
    ),
    { requiredKeys: [] },
  );

const tokens = loosely({ inputTokens: fc.integer(), input_tokens: fc.integer(), costUSD: fc.double() });
const blocks = fc.array(
  loosely({ type: ["text", "tool_use"], id: [1], tool_use_id: [1], name: ["Bash"], text: ["x"] }),
);

function expectSound(events: AgentEvent[]) {
  const turns = events.map(({ type }) => ({ turn_started: "(", turn_ended: ")" })[type] ?? "").join("");
  expect(turns).toMatch(/^(\(\))*\(?$/);
  expect(events.filter(({ type }) => type === "seen" || type === "dropped").length).toBeLessThanOrEqual(1);
  for (const event of events) {
    for (const key of ["text", "title", "result"]) expect(typeof (event[key] ?? "")).toBe("string");
    for (const amount of Object.values(event.usage ?? {})) expect(amount >= 0 && Number.isFinite(amount)).toBe(true);
  }
}

function fuzz(message, reader) {
  fc.assert(
    fc.property(fc.array(message, { minLength: 10, maxLength: 30 }), (messages) => {
      const events: AgentEvent[] = [];
      messages.forEach(reader((event) => events.push(event)));
      expectSound(events);
    }),
    { ...RUNS, numRuns: 40 },
  );
}

test("whatever Claude Code writes, its events are sound", () => {
  const line = loosely({
    type: ["command_lifecycle", "result", "assistant", "user", "system"],
    subtype: ["init", "api_retry"],
    command_uuid: ["push"],
    state: ["queued", "started", "cancelled"],
    message: loosely({ id: fc.nat(), content: blocks, usage: tokens }),
    is_error: fc.boolean(),
    result: ["x"],
    model_usage_since_last_result: fc.dictionary(fc.string(), tokens),
  });
  fuzz(line, (emit) => {
    const output = new ClaudeOutput(emit);
    output.unseen.add("push");
    return (message) => output.read(message);
  });
});

test("whatever Codex writes, its events are sound", () => {
  const methods = [
    "turn/started",
    "turn/completed",
    "item/started",
    "item/completed",
    "thread/tokenUsage/updated",
    "error",
  ];
  const error = loosely({ message: ["x"], codexErrorInfo: ["unauthorized", { a: { httpStatusCode: 429 } }] });
  const types = ["userMessage", "agentMessage", "commandExecution", "mcpToolCall", "fileChange"];
  const params = loosely({
    turn: loosely({ id: ["t"], status: ["completed", "failed", "interrupted"], error }),
    item: loosely({
      type: types,
      clientId: ["push"],
      command: ["ls"],
      changes: blocks,
      result: loosely({ content: blocks }),
    }),
    tokenUsage: loosely({ last: tokens }),
    willRetry: [true],
    error,
  });
  fuzz(fc.tuple(fc.constantFrom(...methods), params), (emit) => {
    const output = new CodexOutput(emit);
    output.expect("push");
    return ([method, message]) => output.read(method, message);
  });
});

test("whatever an ACP agent writes, its events are sound", () => {
  // The SDK logs each update that it rejects.
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const update = loosely({
    sessionUpdate: ["agent_message_chunk", "tool_call", "tool_call_update", "usage_update"],
    toolCallId: ["call"],
    status: ["completed", "failed"],
    kind: ["execute"],
    title: ["x"],
    rawInput: loosely({ command: ["ls"] }),
    content: fc.oneof(blocks, loosely({ type: ["text"], text: ["x"] })),
    used: fc.nat(),
    size: [1],
    cost: loosely({ amount: fc.double(), currency: ["USD"] }),
  });
  return fc.assert(
    fc.asyncProperty(fc.array(update, { minLength: 10, maxLength: 30 }), tokens, async (updates, usage) => {
      const { turn, events } = await converse(acp);
      await turn(updates, { stopReason: "end_turn", usage });
      expect(events.at(-1)).toMatchObject({ type: "turn_ended", outcome: "completed" });
      expectSound(events);
    }),
    { ...RUNS, numRuns: 40 },
  );
});

test("messages survive noise between them and any split into chunks", () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constant("a\u2028b\r")));
  return fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (sent, size) => {
      const [stdout, got] = [new PassThrough(), []];
      readLines({ stdout }, ({ text }) => got.push(text));
      const bytes = Buffer.from(sent.map((text) => `warning: {\n7\n${JSON.stringify({ text })}\r\n`).join(""));
      for (let at = 0; at < bytes.length; at += size) stdout.write(bytes.subarray(at, at + size));
      await new Promise((ended) => stdout.end().on("end", ended));
      expect(got).toEqual(sent);
    }),
    RUNS,
  );
});
