import { createHash } from "node:crypto";

/** The same seed gives the same throws. */
export class Dice {
  readonly #seed: string;
  #throws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** From 0 up to `limit`. */
  below(limit: number) {
    return (
      (createHash("sha256")
        .update(`${this.#seed} ${this.#throws++}`)
        .digest()
        .readUInt32BE() /
        2 ** 32) *
      limit
    );
  }

  chance(probability: number) {
    return this.below(1) < probability;
  }

  pick<T>(items: readonly T[]) {
    return items[Math.floor(this.below(items.length))];
  }

  weighted<Name extends string>(weights: Record<Name, number>) {
    return this.pick(Object.entries<number>(weights).flatMap(([name, weight]) => Array(weight).fill(name))) as Name;
  }
}
