import { isRecord } from "../../team/parse.ts";

// The CLIs change their output from release to release. These helpers treat a missing or odd value as empty.

export type Fields = Record<string, unknown>;

export const fields = (value: unknown): Fields => (isRecord(value) ? value : {});
export const records = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const string = (value: unknown): string => (typeof value === "string" ? value : "");
export const count = (value: unknown): number => (typeof value === "number" && value > 0 && value < 1e15 ? value : 0);

/** The text of a string, or of a list of content blocks. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return records(content)
    .map((block) => string(block.text ?? fields(block.content).text))
    .join("\n");
}
