import * as acp from "@agentclientprotocol/sdk";
import type { PromptResponse } from "@agentclientprotocol/sdk/unstable";
import { readLines, writeLine } from "../../process/json-lines.ts";
import type { Child } from "../../process/launcher.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Trouble } from "../../team/runs/state.ts";
import { VERSION } from "../../version.ts";
import { AcpOutput } from "./acp-output.ts";
import { decide, outcomeOf } from "./acp-permissions.ts";
import { AcpMeter, type Tokens } from "./acp-usage.ts";
import {
  briefOnce,
  type Decision,
  type DriverOptions,
  type McpServer,
  notLoggedIn,
  type RunningCli,
  type TurnResult,
  troubleOf,
} from "./driver.ts";
import { fields, string } from "./fields.ts";
import { TurnQueue } from "./turn-queue.ts";

const AUTH_REQUIRED = acp.RequestError.authRequired().code;

/** Stop reasons after which the model's text is not a finished answer. */
const CUT_SHORT = new Map<acp.StopReason, string>([
  ["max_tokens", "The model ran out of tokens"],
  ["max_turn_requests", "The agent reached its limit of model requests for one turn"],
  ["refusal", "The model refused to go on"],
]);

/** The child's stdio as the SDK takes it. Unlike `ndJsonStream`, it ignores the log lines that agents print there. */
function streamOf(child: Child): acp.Stream {
  const { readable, writable } = new TransformStream<unknown, acp.AnyMessage>();
  const incoming = writable.getWriter();
  readLines(child, (message) => incoming.write(message).catch(() => {}));
  child.exited.then(() => incoming.close()).catch(() => {});
  return { readable, writable: new WritableStream({ write: (message) => writeLine(child, message) }) };
}

function describeServer(server: McpServer, capabilities: acp.AgentCapabilities): acp.McpServer {
  const { name } = server;
  const pairs = (record: Record<string, string>): acp.EnvVariable[] =>
    Object.entries(record).map(([name, value]) => ({ name, value }));
  if (!("url" in server)) return { name, command: server.command, args: [...server.args], env: pairs(server.env) };
  if (capabilities.mcpCapabilities?.http)
    return { type: "http", name, url: server.url, headers: pairs(server.headers) };
  const nextStep = "Run it without ssh, or give its kind `tools: false`.";
  throw new Refusal("SPAWN_FAILED", "This agent cannot reach an MCP server over HTTP.", nextStep);
}

async function openSession(agent: acp.ClientContext, options: DriverOptions): Promise<acp.NewSessionResponse> {
  const { program, server, resume } = options;
  const { agentCapabilities = {} } = await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "crewline", version: VERSION },
  });
  const place = {
    cwd: program.cwd,
    mcpServers: server && !program.hasServer ? [describeServer(server, agentCapabilities)] : [],
  };
  if (resume && agentCapabilities.loadSession) {
    // Agents have no common error for an unknown session. If the cause is another, `session/new` fails with it too.
    const loaded = await agent.request("session/load", { ...place, sessionId: resume }).catch(() => undefined);
    if (loaded) return { ...loaded, sessionId: resume };
  }
  try {
    return await agent.request("session/new", place);
  } catch (error) {
    const isLogin = error instanceof acp.RequestError && error.code === AUTH_REQUIRED;
    throw isLogin ? notLoggedIn(program, reasonOf(error)) : error;
  }
}

/** An agent's own words for an error. Some put them in its data, under a message that says nothing. */
function reasonOf({ message, data }: acp.RequestError): string {
  const details = string(fields(data).details ?? fields(data).message ?? data);
  const words = message.replace(/^(Authentication required|Internal error)\b[.:]? */, "");
  return words.includes(details) ? words : [words, details].filter(Boolean).join(": ");
}

/** Few agents give the API's status as the error's code. Others only begin their words with it. */
function troubleIn(error: acp.RequestError): Trouble {
  const reason = reasonOf(error) || error.message;
  const status = error.code === AUTH_REQUIRED ? 401 : Number(/^(401|429)\b/.exec(reason)?.[1] ?? error.code);
  return troubleOf(status, reason);
}

async function setModel(agent: acp.ClientContext, session: acp.NewSessionResponse, modelId?: string): Promise<void> {
  if (!modelId) return;
  const { sessionId, configOptions } = session;
  const configId = configOptions?.find(({ category }) => category === "model")?.id;
  if (configId) await agent.request("session/set_config_option", { sessionId, configId, value: modelId });
  // ACP has dropped this method, but Gemini CLI has no other.
  else await agent.request("session/set_model", { sessionId, modelId });
}

function resultOf(stopReason: acp.StopReason, text: string): TurnResult {
  const detail = CUT_SHORT.get(stopReason);
  if (detail) return { outcome: "failed", text, trouble: { kind: "error", detail } };
  return { outcome: stopReason === "cancelled" ? "interrupted" : "completed", text };
}

/** Any agent that speaks the Agent Client Protocol, version 1. */
export async function driver(options: DriverOptions): Promise<RunningCli> {
  const { program, onEvent } = options;
  const child = await options.launcher.launch(program);
  const meter = new AcpMeter(program.vendor?.counting ?? {}, onEvent);
  // A second prompt would cancel the first, so each waits for its turn.
  const turns = new TurnQueue(onEvent, takeTurn);
  /** The output of the turn under way. Updates outside a turn replay a loaded session's history. */
  let output: AcpOutput | undefined;
  /** Ends each open permission request. ACP requires that of a client that cancels a turn. */
  const openRequests = new Set<(decision: undefined) => void>();
  /** Feedback that the model has yet to get. ACP can carry it only in a further prompt. */
  const feedback: string[] = [];
  let isInterrupted = false;

  const { agent, signal: disconnected } = acp
    .client()
    .onNotification("session/update", ({ params: { update } }) => {
      if (!output) return meter.readHistory(update);
      turns.markSeen();
      output.read(update);
      meter.read(update);
    })
    .onRequest("session/request_permission", async ({ params }) => ({ outcome: await answer(params) }))
    .connect(streamOf(child));

  async function cancelPrompt(): Promise<void> {
    if (!disconnected.aborted) await agent.notify("session/cancel", { sessionId });
    for (const end of openRequests) end(undefined);
  }

  async function answer({
    toolCall,
    options: choices,
  }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const call = output?.track(toolCall) ?? toolCall;
    const decision = await new Promise<Decision | undefined>((resolve, reject) => {
      openRequests.add(resolve);
      decide(program.vendor?.readCall?.(call) ?? call, options)
        .then(resolve, reject)
        .finally(() => openRequests.delete(resolve));
    });
    if (!decision) return { outcome: "cancelled" };
    if (decision.feedback) feedback.push(decision.feedback);
    // The model must hear why it was denied before it tries something else.
    if (decision.feedback && !decision.approved) await cancelPrompt();
    return outcomeOf(decision, choices);
  }

  /** The SDK says only that the connection closed. The exit says why. */
  async function explain(error: unknown): Promise<never> {
    if (disconnected.aborted) throw new Error((await child.exited).cause);
    throw error instanceof acp.RequestError ? new Error(reasonOf(error) || error.message) : error;
  }

  const session = await openSession(agent, options).catch(explain);
  const { sessionId } = session;
  if (sessionId !== options.resume) meter.beginConversation();
  else meter.continueFrom(await storedTotal());
  if (!program.hasModel) await setModel(agent, session, options.model).catch(explain);
  // A loaded session is briefed again, since Gemini CLI can lose a conversation's first prompt.
  let briefed = briefOnce(options.brief);

  /** If the agent's files cannot be read, what it says over ACP stands. */
  async function storedTotal(): Promise<Tokens | undefined> {
    return program.vendor?.counting
      ?.storedTotal?.(sessionId, { ...process.env, ...program.env })
      .catch(() => undefined);
  }

  async function takeTurn(text: string): Promise<TurnResult> {
    isInterrupted = false;
    let result = await sendPrompt([...feedback.splice(0), text].join("\n\n"));
    while (feedback.length > 0 && !isInterrupted && result.outcome !== "failed") {
      result = await sendPrompt(feedback.splice(0).join("\n\n"));
    }
    return result;
  }

  async function sendPrompt(text: string): Promise<TurnResult> {
    output = new AcpOutput(onEvent);
    // Agents run a prompt that begins with / or $ as a command.
    const message = briefed(text).replace(/^\s*[/$]/, "Message:\n$&");
    const prompt = [{ type: "text" as const, text: program.vendor?.writePrompt?.(message) ?? message }];
    try {
      const response: PromptResponse = await agent.request("session/prompt", { sessionId, prompt });
      meter.endTurn(response.usage, await storedTotal());
      const lastWords = output.flush();
      const trouble = program.vendor?.troubleIn?.(lastWords);
      return trouble ? { outcome: "failed", text: "", trouble } : resultOf(response.stopReason, lastWords);
    } catch (error) {
      // A crash is reported by `exited`, and not as a turn that failed.
      if (disconnected.aborted) return new Promise(() => {});
      meter.endTurn(undefined, await storedTotal());
      briefed = briefOnce(options.brief);
      if (!(error instanceof acp.RequestError)) throw error;
      return { outcome: "failed", text: "", trouble: troubleIn(error) };
    } finally {
      output = undefined;
    }
  }

  return {
    id: sessionId,
    pid: child.pid,
    steers: false,
    hasTools: program.vendor?.startsServersLate === true,
    exited: child.exited,
    push: (id, text) => turns.push(id, text),
    async interrupt() {
      isInterrupted = true;
      turns.dropWaiting();
      await cancelPrompt();
    },
    setModel: (model) => setModel(agent, session, model).catch(explain),
  };
}
