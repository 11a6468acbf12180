import type { Trouble, Usage } from "../../team/runs/state.ts";
import { shellCommand } from "./codex-command.ts";
import { type AgentEvent, troubleOf } from "./driver.ts";
import { count, type Fields, fields, records, string, textOf } from "./fields.ts";

/** Codex's input includes its cache reads, which are not counted. */
export function usageOfTokens(input: unknown, cached: unknown, output: unknown): Usage {
  return { input_tokens: count(count(input) - count(cached)), output_tokens: count(output), cost_usd: 0 };
}

function titleOf(item: Fields): string | undefined {
  switch (item.type) {
    case "commandExecution":
      return `$ ${shellCommand(item.command)}`;
    case "mcpToolCall":
      return `${string(item.tool)} ${JSON.stringify(item.arguments ?? {})}`;
    case "fileChange":
      return `Edit ${records(item.changes)
        .map(({ path, diff }) => `${string(path)}\n${string(diff)}`)
        .join("\n")}`;
    case "webSearch":
      return `Search ${string(item.query)}`;
    default:
      return undefined;
  }
}

/** Codex has a short and a long usage window. The limit lasts until every window that is full has reset. */
function resetOf({ primary, secondary }: Fields): number {
  const full = records([primary, secondary]).filter(({ usedPercent }) => count(usedPercent) >= 100);
  return Math.max(0, ...full.map(({ resetsAt }) => count(resetsAt)));
}

function troubleIn(error: Fields, resetsAt: number): Trouble {
  const info = error.codexErrorInfo;
  if (info === "contextWindowExceeded") return { kind: "context_full", detail: string(error.message) };
  const [http] = records(Object.values(fields(info)));
  const named = info === "unauthorized" ? 401 : string(info).endsWith("LimitExceeded") ? 429 : undefined;
  return troubleOf(named ?? http?.httpStatusCode, string(error.message), info === "usageLimitExceeded" && resetsAt);
}

/** Turns the notifications of `codex app-server` into events. */
export class CodexOutput {
  readonly #emit: (event: AgentEvent) => void;
  /** The ids of messages that the model has not seen yet, each with the turn that accepted it. */
  readonly #unseen = new Map<string, unknown>();
  /** Titles of the calls under way, by item. */
  readonly calls = new Map<unknown, string>();
  threadId: unknown;
  turnId: string | undefined;
  #abortedTurn: unknown;
  #lastWords = "";
  #resetsAt = 0;
  /** The thread's running total as last reported. */
  #total: unknown;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  expect(id: string): void {
    this.#unseen.set(id, undefined);
  }

  /** Codex buffers a message in the running turn, and discards it if that turn fails or is interrupted. */
  accepted(id: string, turnId: unknown): void {
    if (!this.#unseen.has(id)) return;
    this.#unseen.set(id, turnId);
    if (turnId === this.#abortedTurn) this.drop(id);
  }

  drop(id: string): void {
    if (this.#unseen.delete(id)) this.#emit({ type: "dropped", id });
  }

  /** A push that is refused outside a turn would be refused again, so it counts as a turn that failed. */
  refused(id: string, detail: string): void {
    this.drop(id);
    if (this.turnId !== undefined) return;
    this.#emit({ type: "turn_started" });
    this.#emit({ type: "turn_ended", outcome: "failed", isDurable: true, text: "", trouble: troubleOf(0, detail) });
  }

  read(method: string, params: Fields): void {
    if (method === "account/rateLimits/updated") this.#resetsAt = resetOf(fields(params.rateLimits));
    // Sub-agents report on the same pipe. A resumed thread gives its total before its id is known here.
    if (this.threadId !== undefined && params.threadId !== this.threadId) return;
    if (method === "thread/tokenUsage/updated") this.#count(fields(params.tokenUsage));
    if (method === "turn/started") this.#beginTurn(fields(params.turn));
    if (this.turnId === undefined) return;
    if (method === "item/started") this.#beginItem(fields(params.item));
    else if (method === "item/completed") this.#endItem(fields(params.item));
    else if (method === "turn/completed") this.#endTurn(fields(params.turn));
    else if (method === "error" && params.willRetry) {
      this.#emit({ type: "stalled", trouble: troubleIn(fields(params.error), this.#resetsAt) });
    }
  }

  #beginTurn(turn: Fields): void {
    if (this.turnId === undefined) this.#emit({ type: "turn_started" });
    this.turnId = string(turn.id);
    this.#lastWords = "";
  }

  #beginItem(item: Fields): void {
    const title = titleOf(item);
    if (!title) return;
    this.calls.set(item.id, title);
    this.#emit({ type: "tool_started", title });
  }

  #endItem(item: Fields): void {
    const id = string(item.clientId);
    const title = titleOf(item);
    this.calls.delete(item.id);
    if (item.type === "userMessage" && this.#unseen.delete(id)) this.#emit({ type: "seen", id });
    if (item.type === "agentMessage") {
      this.#lastWords = string(item.text);
      this.#emit({ type: "output", text: this.#lastWords });
    }
    if (!title) return;
    const result = string(item.aggregatedOutput) || textOf(fields(item.result).content);
    this.#emit({ type: "tool_ended", title, result, failed: item.status === "failed" || item.status === "declined" });
  }

  #count(usage: Fields): void {
    const [last, total] = [fields(usage.last), fields(usage.total).totalTokens];
    // After a request that failed, Codex repeats the figures of the one before.
    const isNew = total !== this.#total;
    this.#total = total;
    if (!isNew || this.turnId === undefined) return;
    this.#emit({ type: "context", tokens: count(last.totalTokens) });
    this.#emit({ type: "usage", usage: usageOfTokens(last.inputTokens, last.cachedInputTokens, last.outputTokens) });
  }

  #endTurn({ id: turnId, status, error }: Fields): void {
    const outcome = status === "completed" || status === "interrupted" ? status : "failed";
    if (outcome !== "completed") {
      this.#abortedTurn = turnId;
      for (const [id, acceptedBy] of this.#unseen) if (acceptedBy === turnId) this.drop(id);
    }
    this.turnId = undefined;
    this.calls.clear();
    const trouble = outcome === "failed" ? troubleIn(fields(error), this.#resetsAt) : undefined;
    this.#emit({ type: "turn_ended", outcome, isDurable: true, text: this.#lastWords, trouble });
  }
}
