import type { SessionUpdate, UsageUpdate } from "@agentclientprotocol/sdk";
import type { Usage as AcpUsage } from "@agentclientprotocol/sdk/unstable";
import { addUsage, NO_USAGE, type Usage } from "../../team/runs/state.ts";
import { type AgentEvent, usageBeyond } from "./driver.ts";
import { count } from "./fields.ts";

/** Token counts as an agent gives them. They are not yet a stable part of ACP, and the SDK does not check them. */
export type Tokens = Partial<AcpUsage>;

/** The ways in which agents differ. By default, a prompt's response counts that turn, and each token in one field. */
export interface Counting {
  /** A response counts everything since the process started. */
  isRunningTotal?: boolean;
  /** `inputTokens` includes the tokens that were read from the cache or written to it. */
  inputIncludesCache?: boolean;
  outputIncludesThoughts?: boolean;
  /** For an agent that counts each model request in an update. The prompt's response is then not counted. */
  tokensIn?(update: SessionUpdate): Tokens | undefined;
  /** For an agent that counts in full only in its own files: all that a conversation has used. `env` is the agent's. */
  storedTotal?(sessionId: string, env: NodeJS.ProcessEnv): Promise<Tokens | undefined>;
}

/** Turns what one ACP agent says about its spending into `usage` and `context` events. */
export class AcpMeter {
  readonly #counting: Counting;
  readonly #emit: (event: AgentEvent) => void;
  #total = NO_USAGE;
  /** The conversation's cost so far. It is unknown for one that was loaded, until the agent gives it. */
  #cost: number | undefined;
  #contextTokens = 0;
  /** How much the context has grown in this turn. Each of those tokens was sent or written at least once. */
  #growth = 0;

  constructor(counting: Counting, emit: (event: AgentEvent) => void) {
    this.#counting = counting;
    this.#emit = emit;
  }

  /** Call for a conversation that starts from nothing. */
  beginConversation(): void {
    this.#cost = 0;
  }

  /** What a loaded conversation had used is no new spending. */
  continueFrom(stored: Tokens | undefined): void {
    if (stored) this.#total = this.#usageOf(stored);
  }

  /** Takes an update from outside a turn, such as a loaded conversation's history. Nothing in it is new spending. */
  readHistory(update: SessionUpdate): void {
    if (update.sessionUpdate !== "usage_update") return;
    this.#contextTokens = update.used;
    this.#cost = dollarsIn(update) ?? this.#cost;
  }

  read(update: SessionUpdate): void {
    const tokens = this.#counting.tokensIn?.(update);
    if (tokens) this.#report(this.#usageOf(tokens));
    if (update.sessionUpdate !== "usage_update") return;
    const cost_usd = count((dollarsIn(update) ?? 0) - (this.#cost ?? Number.POSITIVE_INFINITY));
    if (cost_usd > 0) this.#report({ ...NO_USAGE, cost_usd });
    if (!this.#counting.tokensIn) this.#growth += count(update.used - this.#contextTokens);
    this.readHistory(update);
    this.#emit({ type: "context", tokens: update.used, unreported: this.#growth });
  }

  /** A turn that was interrupted or failed may come with no count. The growth of its context then stands in. */
  endTurn(tokens: Tokens | null | undefined, stored?: Tokens): void {
    const estimate = { ...NO_USAGE, input_tokens: this.#growth };
    this.#growth = 0;
    if (this.#counting.tokensIn) return;
    const given = stored ?? tokens;
    const counted = given && count(given.inputTokens) > 0 ? this.#usageOf(given) : undefined;
    const usage =
      counted && (stored || this.#counting.isRunningTotal) ? this.#sinceLastTurn(counted) : (counted ?? estimate);
    this.#total = addUsage(this.#total, usage);
    this.#report(usage);
  }

  /** Changing the model can start an agent's running total again. */
  #sinceLastTurn(total: Usage): Usage {
    if (total.input_tokens < this.#total.input_tokens) this.#total = NO_USAGE;
    return usageBeyond(total, this.#total);
  }

  /** As for every CLI, tokens that were read from the cache are not counted. */
  #usageOf(tokens: Tokens): Usage {
    const { inputIncludesCache, outputIncludesThoughts } = this.#counting;
    const cache = inputIncludesCache ? -count(tokens.cachedReadTokens) : count(tokens.cachedWriteTokens);
    return {
      input_tokens: count(count(tokens.inputTokens) + cache),
      output_tokens: count(tokens.outputTokens) + (outputIncludesThoughts ? 0 : count(tokens.thoughtTokens)),
      cost_usd: 0,
    };
  }

  #report(usage: Usage): void {
    this.#emit({ type: "usage", usage });
  }
}

function dollarsIn({ cost }: UsageUpdate): number | undefined {
  return cost?.currency === "USD" ? cost.amount : undefined;
}
