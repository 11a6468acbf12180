import { Refusal } from "../../team/refusal.ts";
import { VERSION } from "../../version.ts";
import { decide, titleOf } from "./acp-permissions.ts";
import {
  type AgentEvent,
  briefOnce,
  type DriverOptions,
  type McpServer,
  notLoggedIn,
  type RunningCli,
  type TurnResult,
} from "./driver.ts";
import { count, type Fields, fields, records, string, textOf } from "./fields.ts";
import { TurnQueue } from "./turn-queue.ts";
import { connectPeer, type Peer } from "./wire.ts";

const AUTH_REQUIRED = -32_000;

/** Stop reasons after which what the model wrote is no answer. */
const CUT_SHORT = new Map<unknown, string>([
  ["max_tokens", "The model ran out of tokens"],
  ["max_turn_requests", "The agent reached its limit of model requests for one turn"],
  ["refusal", "The model refused to go on"],
]);

/** Turns one prompt's `session/update` notifications into events. */
export class AcpOutput {
  readonly #emit: (event: AgentEvent) => void;
  readonly #calls = new Map<unknown, Fields>();
  #text = "";

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  read(update: Fields): void {
    const { sessionUpdate: kind, toolCallId: id, status } = update;
    if (kind === "agent_message_chunk") this.#text += string(fields(update.content).text);
    if (kind === "tool_call_update") this.#calls.set(id, this.whole(update));
    if (kind === "tool_call") {
      this.flush();
      this.#calls.set(id, update);
      this.#emit({ type: "tool_started", title: titleOf(update) });
    }
    if (status !== "completed" && status !== "failed") return;
    const title = titleOf(this.#calls.get(id) ?? update);
    this.#calls.delete(id);
    this.#emit({ type: "tool_ended", title, result: textOf(update.content), failed: status === "failed" });
  }

  /** An update, and a request for permission, need name only what has changed in a call. */
  whole(update: Fields): Fields {
    const changes = Object.entries(update).filter(([, value]) => value !== null);
    return { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(changes) };
  }

  /** Returns what the model has said since its last tool call. */
  flush(): string {
    const text = this.#text;
    this.#text = "";
    if (text) this.#emit({ type: "output", text });
    return text;
  }
}

function describeServer(server: McpServer, agent: Fields): Fields {
  const { name } = server;
  const pairs = (record: object): Fields[] => Object.entries(record).map(([name, value]) => ({ name, value }));
  if (!("url" in server)) return { name, command: server.command, args: server.args, env: pairs(server.env) };
  if (fields(fields(agent.agentCapabilities).mcpCapabilities).http) {
    return { type: "http", name, url: server.url, headers: pairs(server.headers) };
  }
  const nextStep = "Run it without ssh, or give its kind `tools: false`.";
  throw new Refusal("SPAWN_FAILED", "This agent cannot reach an MCP server over HTTP.", nextStep);
}

async function openSession(peer: Peer, options: DriverOptions): Promise<Fields> {
  const { program, server, resume } = options;
  const clientInfo = { name: "crewline", version: VERSION };
  const agent = await peer.request("initialize", { protocolVersion: 1, clientCapabilities: {}, clientInfo });
  const place = { cwd: program.cwd, mcpServers: server ? [describeServer(server, agent)] : [] };
  if (resume && fields(agent.agentCapabilities).loadSession) {
    // ACP has no code for an unknown session. Any other cause comes up again below.
    const loaded = await peer.request("session/load", { ...place, sessionId: resume }).catch(() => undefined);
    if (loaded) return { ...loaded, sessionId: resume };
  }
  try {
    return await peer.request("session/new", place);
  } catch (error) {
    throw fields(error).code === AUTH_REQUIRED ? notLoggedIn(program) : error;
  }
}

/** Any agent that speaks the Agent Client Protocol, version 1. */
export async function driver(options: DriverOptions): Promise<RunningCli> {
  const { onEvent } = options;
  const child = await options.launcher.launch(options.program);
  // A loaded session replays its history, and that is no news.
  let output: AcpOutput | undefined;
  let cancel = (): void => {};
  let cancelled = new Promise<Fields>(() => {});
  const peer = connectPeer(child, {
    onNotification(method, params) {
      if (method !== "session/update" || !output) return;
      turns.markSeen();
      output.read(fields(params.update));
    },
    requests: {
      async "session/request_permission"(params) {
        const toolCall = output?.whole(fields(params.toolCall)) ?? params.toolCall;
        return { outcome: await Promise.race([decide({ ...params, toolCall }, options), cancelled]) };
      },
    },
  });
  const session = await openSession(peer, options);
  const sessionId = string(session.sessionId);
  // Also after a load: Gemini CLI can lose a conversation's first prompt.
  let briefed = briefOnce(options.brief);

  async function takeTurn(text: string): Promise<TurnResult> {
    const turn = new AcpOutput(onEvent);
    output = turn;
    cancelled = new Promise((resolve) => {
      cancel = () => resolve({ outcome: "cancelled" });
    });
    // Agents run a prompt that begins like this as a command.
    const prompt = [{ type: "text", text: briefed(text).replace(/^\s*[/$]/, "Message:\n$&") }];
    try {
      const { stopReason, usage } = await peer.request("session/prompt", { sessionId, prompt });
      const { inputTokens, outputTokens } = fields(usage);
      const spent = { input_tokens: count(inputTokens), output_tokens: count(outputTokens), cost_usd: 0 };
      onEvent({ type: "usage", usage: spent });
      const text = turn.flush();
      const cutShort = CUT_SHORT.get(stopReason);
      if (cutShort) return { outcome: "failed", text, trouble: { kind: "error", detail: cutShort } };
      return { outcome: stopReason === "cancelled" ? "interrupted" : "completed", text };
    } catch (error) {
      // A crash is reported by `exited`, and not as a turn that failed.
      if (peer.isGone()) return new Promise(() => {});
      briefed = briefOnce(options.brief);
      throw error;
    } finally {
      output = undefined;
    }
  }

  // A second prompt would cancel the first.
  const turns = new TurnQueue(onEvent, takeTurn);
  const configId = records(session.configOptions).find(({ category }) => category === "model")?.id;
  const setModel = async (modelId: string | undefined): Promise<void> => {
    if (!modelId) return;
    if (configId) await peer.request("session/set_config_option", { sessionId, configId, value: modelId });
    // ACP has dropped this method, but Gemini CLI has no other.
    else await peer.request("session/set_model", { sessionId, modelId });
  };
  await setModel(options.model);
  return {
    id: sessionId,
    pid: child.pid,
    steers: false,
    hasTools: false,
    exited: child.exited,
    push: (id, text) => turns.push(id, text),
    async interrupt() {
      turns.dropWaiting();
      peer.notify("session/cancel", { sessionId });
      cancel();
    },
    setModel,
  };
}
