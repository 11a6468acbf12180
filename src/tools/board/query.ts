import * as z from "zod";
import type { Tool } from "../tool.ts";

/** An event's number, where 0 is the time before the first. */
export const position = z.int().min(0);

/** An operation that only reads, and whose result the page draws. It has no text. */
export function defineQuery<Input extends z.ZodObject, Data>(
  query: Omit<Tool<Input, Data>, "effect" | "text">,
): Tool<Input, Data> {
  return { ...query, effect: "reads", text: () => "" };
}
