import type { PlanPart } from "../team/tasks/plan-words.ts";

/** A line of the file, or the path to a value in its data. */
export type Place = number | readonly PropertyKey[];

/** One entry of a plan, in terms that every format shares. */
export interface Item {
  id: string;
  /** Its first line. If that is too long for a title, the task's text starts with all of it. */
  title: string;
  place: Place;
  /** Nothing waits for an item that is finished or was given up. */
  isClosed?: boolean;
  /** Why it is no task, as in "deferred". Unless it is closed, what waits for it is left out too. */
  leftOut?: string;
  /** What the worker is told, most important first. */
  parts: [PlanPart, string | undefined][];
  needs: string[];
  files: string[];
  priority?: number;
  estimate?: number;
}

/** A plan in another tool's format. */
export interface Plan {
  format: string;
  /** What the whole job is called. */
  title?: string;
  items: Item[];
  /** What the person should know about how it was read. */
  notes: string[];
}

export const FINISHED = { isClosed: true, leftOut: "finished" };
export const GIVEN_UP = { isClosed: true, leftOut: "cancelled" };

/** P2 is the usual priority wherever they count down from P0 or P1. */
export function priorityOfLevel(level: number | undefined): number | undefined {
  return level === undefined || level === 2 ? undefined : 2 - level;
}

/** Adds a value to the list under a key. */
export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}
