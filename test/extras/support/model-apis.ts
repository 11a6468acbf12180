import { randomUUID } from "node:crypto";
import type { Action, ChatCli, Failure, Tokens, Vendor } from "./steps.ts";

type Json = Record<string, unknown>;

/** What a scripted reply uses, unless it says otherwise. */
export const TOKENS_PER_REPLY: Tokens = { input: 100, output: 10, cached: 0, thought: 0 };

/** A list is sent as server-sent events, anything else as JSON. */
export interface HttpAnswer {
  status: number;
  headers?: Record<string, string | number>;
  body: Json | Json[];
}

/** One vendor's HTTP API, as much of it as its CLI needs. */
export interface ModelApi {
  vendor: Vendor | ChatCli;
  path: RegExp;
  /** False for a CLI's side requests, such as titles, which take no step of a script. */
  isAgentLoop(path: string, body: Json): boolean;
  history(body: Json): Json[];
  isReply(entry: Json): boolean;
  /** A list is sent as server-sent events, anything else as JSON. */
  answer(action: Action, path: string, body: Json): Json | Json[];
  refuse(failure: Failure): HttpAnswer;
}

const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const tokensOf = (action: Action): Tokens => ({ ...TOKENS_PER_REPLY, ...action.tokens });
const inSeconds = (time: Date): number => Math.ceil(time.getTime() / 1_000);

function claudeCall(action: Exclude<Action, { kind: "say" }>): { name: string; input: object } {
  switch (action.kind) {
    case "tool":
      return { name: `mcp__${action.server}__${action.name}`, input: action.input };
    case "shell":
      return { name: "Bash", input: { command: action.command, dangerouslyDisableSandbox: action.outsideSandbox } };
    case "write":
      return { name: "Write", input: { file_path: action.path, content: action.content } };
    case "native":
      return action;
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
    const { input, output, cached, thought } = tokensOf(action);
    const usage = { input_tokens: input, cache_read_input_tokens: cached, output_tokens: output + thought };
    const stop_reason = call ? "tool_use" : "end_turn";
    const message = { id: newId("msg"), type: "message", role: "assistant", model, usage };
    const tool = call && { type: "tool_use", id: newId("toolu"), name: call.name, input: call.input };
    if (!stream) return { ...message, stop_reason, content: [tool ?? { type: "text", text }] };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text };
    const content_block = tool ? { ...tool, input: {} } : { type: "text", text: "" };
    // The stream opens before the reply is written, so only its end has the true count.
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    return [
      { type: "message_start", message: opening },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
  refuse(failure) {
    const error = (status: number, message: string): HttpAnswer => {
      const type = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" }[status];
      return { status, body: { type: "error", error: { type: type ?? "api_error", message } } };
    };
    if (failure.kind === "fail") return error(failure.status, failure.message);
    if (failure.kind === "context_full") return error(400, "prompt is too long: 1000001 tokens > 1000000 maximum");
    const reset = inSeconds(failure.resetsAt);
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": reset,
      "retry-after": reset - inSeconds(new Date()),
    };
    return { ...error(429, "This request would exceed your account's rate limit."), headers };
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
    case "native":
      return call(action.name, action.input);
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
    const { input, output, cached, thought } = tokensOf(action);
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output + thought,
      output_tokens_details: { reasoning_tokens: thought },
      total_tokens: input + cached + output + thought,
    };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: codexItem(action) },
      { type: "response.completed", response: { id, usage } },
    ];
  },
  refuse(failure) {
    if (failure.kind === "fail") return { status: failure.status, body: { error: { message: failure.message } } };
    if (failure.kind === "context_full") {
      const error = { code: "context_length_exceeded", message: "Your input exceeds the context window." };
      return { status: 200, body: [{ type: "response.failed", response: { id: newId("resp"), error } }] };
    }
    const resets_at = inSeconds(failure.resetsAt);
    const headers = {
      "x-codex-primary-used-percent": 100,
      "x-codex-primary-window-minutes": 300,
      "x-codex-primary-reset-at": resets_at,
    };
    const error = { type: "usage_limit_reached", message: "The usage limit has been reached", resets_at };
    return { status: 429, headers, body: { error } };
  },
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
    case "native":
      return call(action.name, action.input);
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
    const { input, output, cached, thought } = tokensOf(action);
    const chunk = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: input + cached,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output,
        thoughtsTokenCount: thought,
        totalTokenCount: input + cached + output + thought,
      },
    };
    return streams ? [chunk] : chunk;
  },
  refuse(failure) {
    const error = (code: number, message: string): HttpAnswer => ({ status: code, body: { error: { code, message } } });
    if (failure.kind === "fail") return error(failure.status, failure.message);
    if (failure.kind === "usage_limit") return error(429, "You exceeded your current quota.");
    return error(400, "The input token count (1048577) exceeds the maximum number of tokens allowed (1048576).");
  },
};

export const MODEL_APIS = [anthropicMessages, openAiResponses, geminiContent];
