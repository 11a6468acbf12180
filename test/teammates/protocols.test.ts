import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { driver as acp } from "../../src/agents/drivers/acp.ts";
import { driver as codex } from "../../src/agents/drivers/codex.ts";
import type { Driver } from "../../src/agents/drivers/driver.ts";
import { readLines, writeLine } from "../../src/agents/drivers/wire.ts";

// Messages that the protocols' schemas allow, and that the installed CLIs do not send on cue.

/** Starts a driver on a peer that gives `results` by method, and never ends a prompt. */
async function converse(driver: Driver, results: Record<string, object>) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const received: unknown[] = [];
  const send = (message: object) => writeLine({ stdin: stdout }, message);
  readLines({ stdout: stdin }, ({ id, method, params }) => {
    received.push({ method, params });
    if (id && method && method !== "session/prompt") send({ id, result: results[String(method)] ?? {} });
  });
  const askPermission = vi.fn(async () => ({ approved: false }));
  const conversation = await driver({
    launcher: {
      check: async () => {},
      stop: async () => {},
      launch: async () => ({ stdin, stdout, exited: new Promise(() => {}) }),
    },
    program: { command: "agent", args: [], env: {}, cwd: "/project" },
    onEvent() {},
    askPermission,
  });
  const asked = (request: object) => vi.waitFor(() => expect(askPermission).toHaveBeenCalledWith(request), 10_000);
  return { conversation, received, send, asked };
}

test("an ACP agent that offers its model as an option has it set that way", async () => {
  const configOptions = [
    { id: "mode", category: "mode" },
    { id: "llm", category: "model" },
  ];
  const { conversation, received } = await converse(acp, { "session/new": { sessionId: "s", configOptions } });
  await conversation.setModel("large", undefined);
  expect(received.at(-1)).toEqual({
    method: "session/set_config_option",
    params: { sessionId: "s", configId: "llm", value: "large" },
  });
});

test("an ACP request that names its call only by id is shown whole", async () => {
  const { conversation, send, asked } = await converse(acp, {});
  conversation.push("push", "Tidy up");
  for (const update of [
    { sessionUpdate: "tool_call", kind: "execute", title: "Shell" },
    { sessionUpdate: "tool_call_update", kind: null, rawInput: { command: "rm -r build" } },
  ]) {
    send({ method: "session/update", params: { update: { ...update, toolCallId: "c" } } });
  }
  send({ id: 1, method: "session/request_permission", params: { toolCall: { toolCallId: "c" }, options: [] } });
  await asked({ text: "$ rm -r build", command: "rm -r build" });
});

test.each([
  ["item/commandExecution/requestApproval", { networkApprovalContext: { host: "example.com" } }, "example.com"],
  ["item/commandExecution/requestApproval", { additionalPermissions: { fileSystem: { write: ["/srv"] } } }, "/srv"],
  ["item/fileChange/requestApproval", { grantRoot: "/srv" }, "/srv"],
])("Codex's %s shows all that it would grant: %j", async (method, params, shown) => {
  const { send, asked } = await converse(codex, {});
  send({ id: 1, method, params });
  await asked(expect.objectContaining({ text: expect.stringContaining(shown) }));
});
