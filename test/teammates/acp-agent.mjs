// A small ACP agent with no model, for tests that need only Node. It starts the MCP server that it is given, and
// follows the lines of its prompt: `!call TOOL JSON`, `!ask COMMAND`, `!say TEXT`, `!hang`, `!crash`, `!fail CODE`,
// `!orphan`, `!stop REASON`, `!usage JSON`, `!cost DOLLARS`. Whatever it is sent goes to NAME.jsonl in $TRANSCRIPTS.
// With $PLAYBOOK, each turn runs that module.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { JSONRPCClient, JSONRPCErrorException, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";

function peer(input, output) {
  const client = new JSONRPCClient((message) => output.write(`${JSON.stringify(message)}\n`));
  const rpc = new JSONRPCServerAndClient(new JSONRPCServer({ errorListener() {} }), client);
  let open = "";
  input.setEncoding("utf8").on("data", (chunk) => {
    const lines = (open + chunk).split("\n");
    open = lines.pop();
    for (const line of lines) rpc.receiveAndSend(JSON.parse(line));
  });
  return rpc;
}

const { TRANSCRIPTS, PLAYBOOK, CREWLINE_TEAM_JOIN } = process.env;
const name = CREWLINE_TEAM_JOIN ? JSON.parse(CREWLINE_TEAM_JOIN).member_name : "worker";
const record = (entry) => appendFileSync(join(TRANSCRIPTS, `${name}.jsonl`), `${JSON.stringify(entry)}\n`);
/** A test switches a fault on by making a file. */
const isOn = (fault) => existsSync(join(TRANSCRIPTS, fault));
const acp = peer(process.stdin, process.stdout);
let mcp;
let tools;
let model;
let cancel;
let session;
let usage = { inputTokens: 90, outputTokens: 10 };

async function open({ sessionId = randomUUID(), mcpServers: [server] }) {
  if (isOn("logged-out")) throw new JSONRPCErrorException("This plan has ended", -32000);
  session = sessionId;
  record({ opened: sessionId, env: process.env, pid: process.pid, cwd: process.cwd() });
  tools = server;
  if (server) await startServer();
  return { sessionId };
}

async function startServer() {
  const env = { ...process.env, ...Object.fromEntries(tools.env.map(({ name, value }) => [name, value])) };
  const child = spawn(tools.command, tools.args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const started = peer(child.stdout, child.stdin);
  child.stdin.on("error", () => {});
  child.on("close", () => {
    started.rejectAllPendingRequests("The server has ended");
    if (PLAYBOOK) mcp = undefined;
  });
  mcp = started;
  const clientInfo = { name: "acp-agent", version: "1" };
  await mcp.request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
}

/** For a playbook, which outlives its server. */
async function callTool(tool, input) {
  if (!mcp) await startServer();
  return (await mcp.request("tools/call", { name: tool, arguments: input })).content[0].text;
}

const update = (update) => acp.notify("session/update", { sessionId: session, update });
const STUBBORN = "process.on('SIGTERM', () => {}); console.log(process.pid); setInterval(() => {}, 1000)";

const ORDERS = {
  say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
  hang: () => (isOn("no-hanging") ? undefined : new Promise(() => {})),
  usage(json) {
    usage = JSON.parse(json);
  },
  cost: (amount) =>
    update({ sessionUpdate: "usage_update", used: 0, size: 1e5, cost: { amount: Number(amount), currency: "USD" } }),
  crash: () => process.exit(3),
  fail(code) {
    if (!isOn("no-failing") && !process.env.NEVER_FAILS)
      throw new JSONRPCErrorException("Scripted failure", Number(code));
  },
  async call(text) {
    const [, tool, input] = /^(\w+) ?(.*)/.exec(text);
    update({ sessionUpdate: "tool_call", toolCallId: text, title: text });
    const { content } = await mcp.request("tools/call", { name: tool, arguments: JSON.parse(input || "{}") });
    record({ result: content[0].text });
    update({ sessionUpdate: "tool_call_update", toolCallId: text, status: "completed" });
  },
  async ask(title) {
    const options = ["allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
    const { outcome } = await acp.request("session/request_permission", {
      sessionId: session,
      toolCall: { toolCallId: title, kind: "execute", title },
      options,
    });
    record({ answer: outcome.optionId ?? outcome.outcome });
  },
  /** Leaves behind a grandchild in a session of its own, whose parent is gone and which ignores SIGTERM. */
  async orphan() {
    const launch = `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(STUBBORN)}], { detached: true, stdio: "inherit" }).unref()`;
    const { stdout } = spawn(process.execPath, ["-e", launch]);
    record({ orphan: Number(await new Promise((resolve) => stdout.once("data", resolve))) });
  },
};

async function obey(text) {
  if (PLAYBOOK) await (await import(PLAYBOOK)).play(callTool);
  for (const [, order, rest] of text.matchAll(/^!(\w+) ?(.*)$/gm)) {
    if (order === "stop") return rest;
    await ORDERS[order](rest);
  }
  return "end_turn";
}

acp.addMethod("initialize", () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }));
acp.addMethod("session/new", open);
acp.addMethod("session/load", open);
acp.addMethod("session/set_model", ({ modelId }) => {
  model = modelId;
  return {};
});
acp.addMethod("session/cancel", () => isOn("deaf") || cancel?.("cancelled"));
acp.addMethod("session/prompt", async ({ sessionId, prompt: [{ text }] }) => {
  record({ prompt: text, sessionId, model, files: readdirSync(".") });
  update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Thinking" } });
  const cancelled = new Promise((resolve) => {
    cancel = resolve;
  });
  return { stopReason: await Promise.race([obey(text), cancelled]), usage };
});
