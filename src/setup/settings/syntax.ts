import { isRecord } from "../../team/parse.ts";

/** Keys, and positions in lists. */
export type KeyPath = readonly (string | number)[];

/** A settings format that is edited in place, so that comments and layout survive. */
export interface Syntax {
  readonly name: string;
  /** What a file with no settings holds. */
  readonly blank: string;
  /** Throws an error that names the line and repeats none of the text, which may hold secrets. */
  parse(text: string): unknown;
  /** Sets a key of an object that exists, or inserts an item into a list. */
  put(text: string, path: KeyPath, value: unknown): string;
  remove(text: string, path: KeyPath): string;
}

export function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>((value, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isRecord(value) ? value[key] : undefined;
  }, data);
}

export function lineBreakOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function splice(text: string, start: number, end: number, insert = ""): string {
  return text.slice(0, start) + insert + text.slice(end);
}
