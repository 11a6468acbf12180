import { randomUUID } from "node:crypto";
import { type ModelApi, TOKENS_PER_REPLY } from "./model-apis.ts";
import type { Action, ChatCli } from "./steps.ts";

type Call = [name: string, input: object];

/** What one CLI calls its tools. */
interface Toolbox {
  mcp(server: string, name: string): string;
  shell(command: string): Call;
  write(path: string, content: string): Call;
}

const openCode: Toolbox = {
  mcp: (server, name) => `${server}_${name}`,
  shell: (command) => ["bash", { command, description: "Run it" }],
  write: (filePath, content) => ["write", { filePath, content }],
};

const TOOLBOXES: Record<ChatCli, Toolbox> = {
  opencode: openCode,
  kilo: openCode,
  qwen: {
    mcp: (server, name) => `mcp__${server}__${name}`,
    shell: (command) => ["run_shell_command", { command, is_background: false }],
    write: (file_path, content) => ["write_file", { file_path, content }],
  },
  copilot: {
    mcp: (server, name) => `${server}-${name}`,
    shell: (command) => ["bash", { command, description: "Run it" }],
    write: (path, file_text) => ["create", { path, file_text }],
  },
  cline: {
    mcp: (server, name) => `${server}__${name}`,
    shell: (command) => ["run_commands", { commands: [command] }],
    write: (path, content) => {
      const lines = content.replace(/\n$/, "").replace(/^/gm, "+");
      return ["apply_patch", { input: `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch` }];
    },
  },
  openclaw: {
    mcp: (server, name) => `${server}__${name}`,
    shell: (command) => ["exec", { command }],
    write: (path, content) => ["write", { path, content }],
  },
};

function callOf(tools: Toolbox, action: Exclude<Action, { kind: "say" }>): Call {
  switch (action.kind) {
    case "tool":
      return [tools.mcp(action.server, action.name), action.input];
    case "shell":
      return tools.shell(action.command);
    case "write":
      return tools.write(action.path, action.content);
    case "native":
      return [action.name, action.input];
  }
}

function messageOf(tools: Toolbox, action: Action): object {
  if (action.kind === "say") return { role: "assistant", content: action.text };
  const [name, input] = callOf(tools, action);
  const id = `call_${randomUUID().slice(0, 8)}`;
  const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return { role: "assistant", content: null, tool_calls: [call] };
}

/** OpenAI's chat-completions API. Each CLI has its own path, which says whose tools to call. */
export const CHAT_APIS = Object.entries(TOOLBOXES).map(
  ([cli, tools]): ModelApi => ({
    vendor: cli as ChatCli,
    path: new RegExp(`^/${cli}/v1/chat/completions$`),
    isAgentLoop: (_, body) => Array.isArray(body.tools) && body.tools.length > 1,
    history: (body) => body.messages as Record<string, unknown>[],
    isReply: (entry) => entry.role === "assistant",
    answer(action, _, { model, stream }) {
      const { input, output, cached, thought } = { ...TOKENS_PER_REPLY, ...action.tokens };
      const usage = {
        prompt_tokens: input + cached,
        prompt_tokens_details: { cached_tokens: cached },
        completion_tokens: output + thought,
        completion_tokens_details: { reasoning_tokens: thought },
        total_tokens: input + cached + output + thought,
      };
      const message = messageOf(tools, action);
      const finish_reason = action.kind === "say" ? "stop" : "tool_calls";
      const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1_000), model };
      if (!stream)
        return { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage };
      return [
        { choices: [{ index: 0, delta: message, finish_reason: null }] },
        { choices: [{ index: 0, delta: {}, finish_reason }] },
        { choices: [], usage },
      ].map((chunk) => ({ ...head, object: "chat.completion.chunk", ...chunk }));
    },
    refuse(failure) {
      const error = (status: number, message: string, code?: string) => ({
        status,
        body: { error: { message, code } },
      });
      if (failure.kind === "fail") return error(failure.status, failure.message);
      if (failure.kind === "usage_limit") return error(429, "You exceeded your current quota.", "insufficient_quota");
      return error(400, "This model's maximum context length is 128000 tokens.", "context_length_exceeded");
    },
  }),
);
