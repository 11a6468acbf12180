import { addUsage, NO_USAGE, type Usage } from "../../team/runs/state.ts";
import { type AgentEvent, troubleOf } from "./driver.ts";
import { count, type Fields, fields, records, string, textOf } from "./fields.ts";

export function describeCall(name: unknown, input: unknown): string {
  const { command } = fields(input);
  if (name === "Bash" && typeof command === "string") return `$ ${command}`;
  return `${string(name).replace(/^mcp__.+?__/, "")} ${JSON.stringify(input ?? {})}`;
}

function usageOfReply(usage: Fields): Usage {
  const input_tokens = count(usage.input_tokens) + count(usage.cache_creation_input_tokens);
  return { input_tokens, output_tokens: count(usage.output_tokens), cost_usd: 0 };
}

/** The running total restarts after a kill, so only this part of a result can be summed. */
function usageOfTurn(result: Fields): Usage {
  return records(Object.values(fields(result.model_usage_since_last_result)))
    .map((model) => ({
      input_tokens: count(model.inputTokens) + count(model.cacheCreationInputTokens),
      output_tokens: count(model.outputTokens),
      cost_usd: count(model.costUSD),
    }))
    .reduce(addUsage, NO_USAGE);
}

/** Turns Claude Code's stream-json output into events. */
export class ClaudeOutput {
  readonly #emit: (event: AgentEvent) => void;
  /** Pushes that have had no receipt. */
  readonly unseen = new Set<string>();
  readonly #calls = new Map<unknown, string>();
  #isInTurn = false;
  #lastReply: unknown;
  /** What has been reported of the turn under way. */
  #counted = NO_USAGE;
  #costBeforeTurn: number | undefined;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  read(line: Fields): void {
    const isOwn = !line.parent_tool_use_id;
    if (line.type === "command_lifecycle") this.#receipt(string(line.command_uuid), line.state);
    else if (line.type === "result") this.#endTurn(line);
    else if (line.type === "assistant" && isOwn) this.#reply(fields(line.message));
    else if (line.type === "user" && isOwn) this.#toolResults(fields(line.message));
    // A turn can also begin unasked, when a background command ends.
    else if (line.subtype === "init") this.#beginTurn();
    else if (line.subtype === "api_retry") {
      this.#emit({ type: "stalled", trouble: troubleOf(line.error_status, string(line.error)) });
    }
  }

  /** Takes the cost of the whole session so far. The first reading must come before the first turn. */
  readCost(total: number): void {
    this.#costBeforeTurn ??= total;
    const cost_usd = count(total - this.#costBeforeTurn - this.#counted.cost_usd);
    if (this.#isInTurn && cost_usd > 0) this.#spend({ ...NO_USAGE, cost_usd });
  }

  #spend(usage: Usage): void {
    this.#counted = addUsage(this.#counted, usage);
    this.#emit({ type: "usage", usage });
  }

  #beginTurn(): void {
    if (!this.#isInTurn) this.#emit({ type: "turn_started" });
    this.#isInTurn = true;
  }

  #receipt(id: string, state: unknown): void {
    if (state === "queued" || !this.unseen.delete(id)) return;
    if (state === "started") this.#beginTurn();
    this.#emit({ type: state === "started" ? "seen" : "dropped", id });
  }

  #reply(message: Fields): void {
    // Each block of a reply comes as a message of its own, and all repeat its usage.
    if (message.id !== this.#lastReply) {
      this.#lastReply = message.id;
      this.#spend(usageOfReply(fields(message.usage)));
    }
    for (const block of records(message.content)) {
      if (block.type === "text") this.#emit({ type: "output", text: string(block.text) });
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

  #endTurn(result: Fields): void {
    if (!this.#isInTurn) return;
    const total = usageOfTurn(result);
    const input_tokens = count(total.input_tokens - this.#counted.input_tokens);
    const output_tokens = count(total.output_tokens - this.#counted.output_tokens);
    this.#spend({ input_tokens, output_tokens, cost_usd: count(total.cost_usd - this.#counted.cost_usd) });
    this.#costBeforeTurn = count(result.total_cost_usd);
    this.#counted = NO_USAGE;
    this.#calls.clear();
    this.#isInTurn = false;

    const ended = { type: "turn_ended", isDurable: true, text: "" } as const;
    const text = string(result.result);
    if (string(result.terminal_reason).startsWith("aborted")) this.#emit({ ...ended, outcome: "interrupted" });
    else if (!result.is_error) this.#emit({ ...ended, outcome: "completed", text });
    else {
      const status = result.api_error === "no_credential" ? 401 : result.api_error_status;
      this.#emit({ ...ended, outcome: "failed", trouble: troubleOf(status, text || string(result.subtype)) });
    }
  }
}
