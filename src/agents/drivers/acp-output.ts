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

/** Turns one prompt's `session/update` notifications into events. */
export class AcpOutput {
  readonly #emit: (event: AgentEvent) => void;
  readonly #calls = new Map<string, ToolCallUpdate>();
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
        this.flush();
        this.#emit({ type: "tool_started", title: titleOf(update) });
        this.#track(update);
        return;
      case "tool_call_update":
        this.#track(this.whole(update));
    }
  }

  /** Fills in a call from what was said of it before. An update or a request need only give what has changed. */
  whole(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId } = update;
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return { toolCallId, ...this.#calls.get(toolCallId), ...Object.fromEntries(changes) };
  }

  /** Returns what the model has said since its last tool call. */
  flush(): string {
    const text = this.#text;
    this.#text = "";
    if (text) this.#emit({ type: "output", text });
    return text;
  }

  #track(call: ToolCallUpdate): void {
    const { toolCallId, status, content } = call;
    this.#calls.set(toolCallId, call);
    if (status !== "completed" && status !== "failed") return;
    this.#calls.delete(toolCallId);
    this.#emit({ type: "tool_ended", title: titleOf(call), result: textOf(content), failed: status === "failed" });
  }
}
