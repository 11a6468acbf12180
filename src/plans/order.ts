import { Refusal } from "../team/refusal.ts";
import type { Item } from "./plan.ts";

const MAX_EDGES = 200_000;

/** A line of steps, each of which waits for the one before. The items of one step may run side by side. */
export class Steps {
  #before: string[];
  #current: string[] = [];

  constructor(before: string[] = []) {
    this.#before = before;
  }

  /** What must be finished for all of the line to be. */
  get end(): string[] {
    return this.#current.length > 0 ? this.#current : this.#before;
  }

  /** What an item of the current step waits for. */
  get before(): string[] {
    return this.#before;
  }

  next(): void {
    this.#before = this.end;
    this.#current = [];
  }

  add(id: string): void {
    this.#current.push(id);
  }
}

/** Counts edges as they are made: two wide phases in a row have as many as the product of their sizes. */
export function edgeMaker(): (item: Item, prerequisites: readonly string[]) => void {
  let edges = 0;
  return (item, prerequisites) => {
    edges += prerequisites.length;
    if (edges > MAX_EDGES) {
      const cause = `By here the plan has over ${MAX_EDGES} prerequisites.`;
      throw new Refusal("LIMIT_EXCEEDED", cause, "Import a few phases at a time.").within([item.place].flat());
    }
    item.needs = [...item.needs, ...prerequisites];
  };
}
