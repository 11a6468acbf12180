export interface Warning {
  readonly kind: "repeated-calls" | "tool-errors" | "model-errors" | "ping-pong";
  readonly severity: "medium" | "high" | "critical";
  /** How many calls, errors or messages were counted. */
  readonly count: number;
}

export interface ToolCall {
  /** The tool's name and arguments. */
  readonly signature: string;
  readonly result?: string;
  readonly failed: boolean;
}

type Finding = Omit<Warning, "kind"> | undefined;

const SEVERITIES = ["medium", "high", "critical"] as const;
const CALLS_KEPT = 30;

/** Counts failures in a row and within a window. Twice either bound is severe. */
class Burst {
  readonly #inRow: number;
  readonly #inWindow: number;
  readonly #windowMs: number;
  #streak = 0;
  #times: number[] = [];

  constructor(inRow: number, inWindow: number, windowMs: number) {
    this.#inRow = inRow;
    this.#inWindow = inWindow;
    this.#windowMs = windowMs;
  }

  add(failed: boolean, now: number): Finding {
    this.#streak = failed ? this.#streak + 1 : 0;
    this.#times = [...this.#times, ...(failed ? [now] : [])].filter((time) => now - time < this.#windowMs);
    const excess = Math.max(this.#streak / this.#inRow, this.#times.length / this.#inWindow);
    if (excess < 1) return undefined;
    return { severity: excess < 2 ? "medium" : "high", count: Math.max(this.#streak, this.#times.length) };
  }
}

/** How many of the last calls repeat with this period. */
function repeats(calls: readonly ToolCall[], period: number): number {
  const change = calls.findLastIndex((call, index) => {
    const later = calls[index + period];
    return later !== undefined && (later.signature !== call.signature || later.result !== call.result);
  });
  return calls.length - change - 1;
}

function loopIn(calls: readonly ToolCall[]): Finding {
  const same = repeats(calls, 1);
  if (same >= 20) return { severity: same >= CALLS_KEPT ? "critical" : "high", count: same };
  const alternating = repeats(calls, 2);
  return alternating >= 10 ? { severity: "medium", count: alternating } : undefined;
}

/** Watches one launched member's calls and turns. Times are milliseconds on any steady clock. */
export class Detector {
  readonly #toolErrors = new Burst(3, 5, 60_000);
  readonly #modelErrors = new Burst(2, 3, 120_000);
  readonly #reported = new Map<Warning["kind"], number>();
  #calls: ToolCall[] = [];

  called(call: ToolCall, now: number): Warning | undefined {
    // Waiting again and again is what an idle member is told to do.
    if (/^\S*wait_for_change\b/.test(call.signature)) return undefined;
    this.#calls = [...this.#calls.slice(1 - CALLS_KEPT), call];
    const errors = this.#toolErrors.add(call.failed, now);
    return this.#ifWorse("repeated-calls", loopIn(this.#calls)) ?? this.#ifWorse("tool-errors", errors);
  }

  turnEnded(failed: boolean, now: number): Warning | undefined {
    return this.#ifWorse("model-errors", this.#modelErrors.add(failed, now));
  }

  /** Each warning costs someone a turn, so one kind is reported again only when it is more severe. */
  #ifWorse(kind: Warning["kind"], finding: Finding): Warning | undefined {
    if (!finding) return undefined;
    const rank = SEVERITIES.indexOf(finding.severity);
    if (rank <= (this.#reported.get(kind) ?? -1)) return undefined;
    this.#reported.set(kind, rank);
    return { kind, ...finding };
  }
}
