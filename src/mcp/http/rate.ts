export const WINDOW_SECONDS = 10;

/** Counts requests by caller in fixed windows. Each window starts empty, so nothing piles up. */
export class RateLimit {
  readonly #most: number;
  readonly #counts = new Map<string, number>();
  #windowEnd = 0;

  constructor(most: number) {
    this.#most = most;
  }

  isSpent(caller: string): boolean {
    if (performance.now() >= this.#windowEnd) {
      this.#counts.clear();
      this.#windowEnd = performance.now() + WINDOW_SECONDS * 1_000;
    }
    return (this.#counts.get(caller) ?? 0) >= this.#most;
  }

  /** Counts a request, unless it is one too many. */
  spend(caller: string): boolean {
    if (this.isSpent(caller)) return false;
    this.#counts.set(caller, (this.#counts.get(caller) ?? 0) + 1);
    return true;
  }
}
