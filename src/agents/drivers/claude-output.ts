import { addUsage, NO_USAGE, type Trouble, type Usage } from "../../team/runs/state.ts";
import { tokensOf } from "../../team/runs/status.ts";
import { type AgentEvent, type TurnResult, troubleOf, usageBeyond } from "./driver.ts";
import { count, type Fields, fields, records, string, textOf } from "./fields.ts";

export function describeCall(name: unknown, input: unknown): string {
  const { command } = fields(input);
  if (name === "Bash" && typeof command === "string") return `$ ${command}`;
  return `${string(name).replace(/^mcp__.+?__/, "")} ${JSON.stringify(input ?? {})}`;
}

/** Sums a table of usage by model. */
export function usageOfModels(models: unknown): Usage {
  return records(Object.values(fields(models)))
    .map((model) => ({
      input_tokens: count(model.inputTokens) + count(model.cacheCreationInputTokens),
      output_tokens: count(model.outputTokens),
      cost_usd: count(model.costUSD),
    }))
    .reduce(addUsage, NO_USAGE);
}

export function usageOfReply(usage: Fields): Usage {
  const input_tokens = count(usage.input_tokens) + count(usage.cache_creation_input_tokens);
  return { input_tokens, output_tokens: count(usage.output_tokens), cost_usd: 0 };
}

/** Turns Claude Code's stream-json output into events. */
export class ClaudeOutput {
  readonly #emit: (event: AgentEvent) => void;
  /** The ids of messages that the model has not seen yet. */
  readonly unseen = new Set<string>();
  readonly #calls = new Map<unknown, string>();
  #isInTurn = false;
  #hasBackgroundAgents = false;
  /** The model has had its last word, but the turn lasts until its subagents have reported. */
  #awaitsAgents = false;
  #resetsAt: unknown;
  /** Since the last result: the replies' ids, the sum of their opening counts, and the usage emitted so far. */
  readonly #replies = new Set<unknown>();
  #opened = NO_USAGE;
  #reported = NO_USAGE;
  /** The session's total at the last result. */
  #before: Usage | undefined;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  read(line: Fields): void {
    if (line.type === "command_lifecycle") this.#receipt(string(line.command_uuid), line.state);
    else if (line.type === "result") this.#result(line);
    else if (line.type === "assistant") this.#reply(fields(line.message), !line.parent_tool_use_id);
    else if (line.type === "user") this.#toolResults(fields(line.message));
    else if (line.type === "rate_limit_event") {
      const { status, resetsAt } = fields(line.rate_limit_info);
      this.#resetsAt = status === "rejected" ? resetsAt : undefined;
    }
    // A turn can also begin unasked, when a background command ends.
    else if (line.subtype === "init") this.#beginTurn();
    else if (line.subtype === "background_tasks_changed") {
      this.#hasBackgroundAgents = records(line.tasks).some(({ task_type }) => task_type === "local_agent");
    } else if (line.subtype === "api_retry") {
      this.#emit({ type: "stalled", trouble: troubleOf(line.error_status, string(line.error), this.#resetsAt) });
    }
  }

  /** Takes the session's running total by model. Until a turn's result, only this has its output tokens and cost. */
  readTotal(models: unknown): void {
    const total = usageOfModels(models);
    this.#before ??= usageBeyond(total, this.#reported);
    this.#reportUpTo(usageBeyond(total, this.#before));
  }

  /** Call once an interrupt is confirmed. It stops background subagents without a result. */
  noteInterrupt(): void {
    if (this.#awaitsAgents) this.#endTurn({ outcome: "interrupted", text: "" });
  }

  /** Emits the part of `used` that is new. `used` is a lower bound of the usage since the last result. */
  #reportUpTo(used: Usage): void {
    const usage = usageBeyond(used, this.#reported);
    this.#reported = addUsage(this.#reported, usage);
    if (tokensOf(usage) + usage.cost_usd > 0) this.#emit({ type: "usage", usage });
  }

  #beginTurn(): void {
    if (!this.#isInTurn) this.#emit({ type: "turn_started" });
    this.#isInTurn = true;
    this.#awaitsAgents = false;
  }

  #receipt(id: string, state: unknown): void {
    if (state === "queued" || !this.unseen.delete(id)) return;
    if (state === "started") this.#beginTurn();
    this.#emit({ type: state === "started" ? "seen" : "dropped", id });
  }

  #countReply(usage: Fields, isOwn: boolean): void {
    const used = usageOfReply(usage);
    const tokens = used.input_tokens + count(usage.cache_read_input_tokens);
    if (isOwn && tokens > 0) this.#emit({ type: "context", tokens });
    this.#opened = addUsage(this.#opened, used);
    this.#reportUpTo(this.#opened);
  }

  #reply(message: Fields, isOwn: boolean): void {
    // Each block of a reply comes as a message of its own, and all repeat its usage.
    if (!this.#replies.has(message.id)) this.#countReply(fields(message.usage), isOwn);
    this.#replies.add(message.id);
    for (const block of records(message.content)) {
      if (block.type === "text" && isOwn) this.#emit({ type: "output", text: string(block.text) });
      if (block.type !== "tool_use") continue;
      const title = describeCall(block.name, block.input);
      this.#calls.set(block.id, title);
      this.#emit({ type: "tool_started", title });
    }
  }

  #toolResults(message: Fields): void {
    for (const { tool_use_id: id, content, is_error } of records(message.content)) {
      const title = this.#calls.get(id);
      this.#calls.delete(id);
      if (title) this.#emit({ type: "tool_ended", title, result: textOf(content), failed: is_error === true });
    }
  }

  #result(result: Fields): void {
    this.#reportUpTo(usageOfModels(result.model_usage_since_last_result));
    this.#before = usageOfModels(result.modelUsage);
    this.#opened = NO_USAGE;
    this.#reported = NO_USAGE;
    this.#replies.clear();
    const end = this.#outcomeOf(result);
    this.#awaitsAgents = this.#isInTurn && end.outcome === "completed" && this.#hasBackgroundAgents;
    if (!this.#awaitsAgents) this.#endTurn(end);
  }

  #outcomeOf(result: Fields): TurnResult {
    const [text, reason] = [string(result.result), string(result.terminal_reason)];
    if (reason.startsWith("aborted")) return { outcome: "interrupted", text: "" };
    if (!result.is_error) return { outcome: "completed", text };
    const detail = text || string(result.subtype);
    const status = result.api_error === "no_credential" ? 401 : result.api_error_status;
    const isFull = reason === "prompt_too_long" || reason === "blocking_limit";
    const trouble: Trouble = isFull ? { kind: "context_full", detail } : troubleOf(status, detail, this.#resetsAt);
    return { outcome: "failed", text: "", trouble };
  }

  #endTurn(end: TurnResult): void {
    if (this.#isInTurn) this.#emit({ type: "turn_ended", isDurable: true, ...end });
    this.#isInTurn = false;
    this.#awaitsAgents = false;
    this.#calls.clear();
  }
}
