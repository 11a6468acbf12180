import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { EventOf } from "../team/events.ts";

export type Finished = EventOf<"step.finished">;

export function digest(input: unknown): string {
  return createHash("sha256").update(JSON.stringify(input)).digest("hex").slice(0, 24);
}

/** Names each step by its input, and gives back the answers that earlier attempts at the run got. */
export class Replay {
  /** In the order that they finished. */
  readonly #finished: readonly Finished[];
  readonly #places: ReadonlyMap<string, number>;
  readonly #names = new Map<string, { made: number; freed: string[] }>();
  readonly #waiting = new Map<number, () => void>();
  #place = 0;
  #isPlaying = false;

  constructor(finished: readonly Finished[]) {
    this.#finished = finished;
    this.#places = new Map(finished.map(({ step }, place) => [step, place]));
  }

  /** Equal inputs are numbered as they come. `free` gives a failed step's name to the script's next try at it. */
  name(input: unknown): { step: string; free(): void } {
    const hash = digest(input);
    const names = this.#names.get(hash) ?? { made: 0, freed: [] };
    this.#names.set(hash, names);
    const step = names.freed.shift() ?? `${hash}-${++names.made}`;
    return { step, free: () => names.freed.push(step) };
  }

  /**
   * How the step finished, if it did. Answers come back in their first order, so that parallel branches move on in
   * that order again and their equal steps get the same numbers.
   */
  async recall(step: string): Promise<Finished | undefined> {
    const place = this.#places.get(step);
    if (place === undefined) return undefined;
    if (place >= this.#place) {
      await new Promise<void>((resolve) => {
        this.#waiting.set(place, resolve);
        void this.#play();
      });
    }
    return this.#finished[place];
  }

  async #play(): Promise<void> {
    if (this.#isPlaying) return;
    this.#isPlaying = true;
    while (this.#waiting.size > 0) {
      // Let the script run as far as it can on one answer before it gets the next.
      await nextTurn();
      while (!this.#waiting.has(this.#place)) this.#place++;
      this.#waiting.get(this.#place)?.();
      this.#waiting.delete(this.#place++);
    }
    this.#isPlaying = false;
  }
}
