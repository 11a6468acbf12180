import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { AgentEvent } from "./driver.ts";
import { fields, string, textOf } from "./fields.ts";

/** The shell command that a call would run, if it runs one. */
export function commandOf({ kind, title, rawInput }: ToolCallUpdate): string | undefined {
  return kind === "execute" ? string(fields(rawInput).command) || (title ?? "") : undefined;
}

export function titleOf(call: ToolCallUpdate): string {
  const command = commandOf(call);
  if (command !== undefined) return `$ ${command}`;
  return [call.title, call.rawInput && JSON.stringify(call.rawInput)].filter(Boolean).join(" ");
}

/** Some agents announce a call before the model has written its input. OpenCode's then holds only a folder. */
function isBeingWritten({ status, rawInput }: ToolCallUpdate): boolean {
  return status === "pending" && Boolean(rawInput) && Object.keys(fields(rawInput)).every((key) => key === "cwd");
}

/** Turns one prompt's `session/update` notifications into events. */
export class AcpOutput {
  readonly #emit: (event: AgentEvent) => void;
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #started = new Set<string>();
  #text = "";

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.#text += update.content.text;
        return;
      case "tool_call":
      case "tool_call_update":
        this.track(update);
    }
  }

  /** Returns the whole call. An update or a request for permission need only give what has changed. */
  track(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId } = update;
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call: ToolCallUpdate = { toolCallId, ...this.#calls.get(toolCallId), ...Object.fromEntries(changes) };
    const title = titleOf(call);
    this.#calls.set(toolCallId, call);
    if (!this.#started.has(toolCallId) && !isBeingWritten(call)) {
      this.#started.add(toolCallId);
      this.flush();
      this.#emit({ type: "tool_started", title });
    }
    if (call.status === "completed" || call.status === "failed") {
      this.#calls.delete(toolCallId);
      this.#started.delete(toolCallId);
      this.#emit({ type: "tool_ended", title, result: textOf(call.content), failed: call.status === "failed" });
    }
    return call;
  }

  /** Returns what the model has said since its last tool call. */
  flush(): string {
    const text = this.#text;
    this.#text = "";
    if (text) this.#emit({ type: "output", text });
    return text;
  }
}
