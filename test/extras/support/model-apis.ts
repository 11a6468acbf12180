import { randomUUID } from "node:crypto";
import type { Action, Vendor } from "./steps.ts";

type Json = Record<string, unknown>;

/** What every scripted reply costs. */
export const TOKENS_PER_REPLY = { input: 100, output: 10 };

/** One vendor's HTTP API, as much of it as its CLI needs. */
export interface ModelApi {
  vendor: Vendor;
  path: RegExp;
  /** False for a CLI's side requests, such as titles, which take no step of a script. */
  isAgentLoop(path: string, body: Json): boolean;
  history(body: Json): Json[];
  isReply(entry: Json): boolean;
  /** A list is sent as server-sent events, anything else as JSON. */
  answer(action: Action, path: string, body: Json): Json | Json[];
  error(status: number, message: string): Json;
}

const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;

function claudeCall(action: Exclude<Action, { kind: "say" }>): { name: string; input: object } {
  switch (action.kind) {
    case "tool":
      return { name: `mcp__${action.server}__${action.name}`, input: action.input };
    case "shell":
      return { name: "Bash", input: { command: action.command, dangerouslyDisableSandbox: action.outsideSandbox } };
    case "write":
      return { name: "Write", input: { file_path: action.path, content: action.content } };
  }
}

const anthropicMessages: ModelApi = {
  vendor: "claude",
  path: /^\/v1\/messages$/,
  isAgentLoop: (_, body) => listOf(body.tools).length > 0,
  history: (body) => listOf(body.messages),
  isReply: (entry) => entry.role === "assistant",
  answer(action, _, { model, stream }) {
    const call = action.kind === "say" ? undefined : claudeCall(action);
    const text = action.kind === "say" ? action.text : "";
    const usage = { input_tokens: TOKENS_PER_REPLY.input, output_tokens: TOKENS_PER_REPLY.output };
    const stop_reason = call ? "tool_use" : "end_turn";
    const message = { id: newId("msg"), type: "message", role: "assistant", model, usage };
    const tool = call && { type: "tool_use", id: newId("toolu"), name: call.name, input: call.input };
    if (!stream) return { ...message, stop_reason, content: [tool ?? { type: "text", text }] };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text };
    const content_block = tool ? { ...tool, input: {} } : { type: "text", text: "" };
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
  error(status, message) {
    const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error";
    return { type: "error", error: { type, message } };
  },
};

function codexItem(action: Action): Json {
  const call = (name: string, input: object, namespace?: string): Json => ({
    type: "function_call",
    call_id: newId("call"),
    namespace,
    name,
    arguments: JSON.stringify(input),
  });
  switch (action.kind) {
    case "say": {
      const content = [{ type: "output_text", text: action.text }];
      return { type: "message", id: newId("msg"), role: "assistant", content };
    }
    case "tool":
      return call(action.name, action.input, `mcp__${action.server}`);
    case "shell": {
      const escalation = action.outsideSandbox && { sandbox_permissions: "require_escalated", justification: "Needed" };
      return call("exec_command", { cmd: action.command, login: false, yield_time_ms: 30_000, ...escalation });
    }
    case "write": {
      const lines = action.content.replace(/\n$/, "").replace(/^/gm, "+");
      const patch = `*** Begin Patch\n*** Add File: ${action.path}\n${lines}\n*** End Patch`;
      return call("exec_command", { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH`, login: false });
    }
  }
}

const openAiResponses: ModelApi = {
  vendor: "codex",
  path: /^\/v1\/responses$/,
  isAgentLoop: (_, body) =>
    listOf(body.tools).length > 0 || listOf(body.input).some(({ type }) => type === "additional_tools"),
  history: (body) => listOf(body.input),
  isReply: (entry) => entry.role === "assistant" || entry.type === "function_call",
  answer(action) {
    const id = newId("resp");
    const { input, output } = TOKENS_PER_REPLY;
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: codexItem(action) },
      { type: "response.completed", response: { id, usage } },
    ];
  },
  error: (_, message) => ({ error: { message } }),
};

function geminiPart(action: Action): Json {
  const call = (name: string, args: object): Json => ({ functionCall: { name, args } });
  switch (action.kind) {
    case "say":
      return { text: action.text };
    case "tool":
      return call(`mcp_${action.server}_${action.name}`, action.input);
    case "shell":
      return call("run_shell_command", { command: action.command });
    case "write":
      return call("write_file", { file_path: action.path, content: action.content });
  }
}

/** Satisfies the questions Gemini CLI asks on the side: which model to use, and who speaks next. */
const GEMINI_SIDE_ANSWER = { complexity_reasoning: "-", complexity_score: 1, reasoning: "-", next_speaker: "user" };

const geminiContent: ModelApi = {
  vendor: "gemini",
  path: /^\/v1beta\/models\/.+:(stream)?generateContent$/i,
  isAgentLoop: (path) => path.includes(":stream"),
  history: (body) => listOf(body.contents),
  isReply: (entry) => entry.role === "model",
  answer(action, path) {
    const streams = path.includes(":stream");
    const part = streams ? geminiPart(action) : { text: JSON.stringify(GEMINI_SIDE_ANSWER) };
    const { input, output } = TOKENS_PER_REPLY;
    const chunk = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    };
    return streams ? [chunk] : chunk;
  },
  error: (code, message) => ({ error: { code, message } }),
};

export const MODEL_APIS = [anthropicMessages, openAiResponses, geminiContent];
