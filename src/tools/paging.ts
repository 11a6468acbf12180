import { defuse } from "../team/mail/envelope.ts";
import { byteLength, headOf } from "../team/text.ts";

/** Room kept for the lines around a page. */
const FRAME_BYTES = 1_500;

/** The start of `text` that fits in a result, even once the MCP server has escaped it. */
export function textThatFits(text: string, resultBytes: number): string {
  if (resultBytes === Infinity) return text;
  const room = resultBytes - FRAME_BYTES;
  const head = headOf(text, room);
  return headOf(head, room - (defuse(head).length - head.length));
}

/** As many of `items` as fit in a result when shown a line each. */
export function linesThatFit<Item>(
  items: readonly Item[],
  lineOf: (item: Item) => string,
  resultBytes: number,
): Item[] {
  if (resultBytes === Infinity) return [...items];
  let room = resultBytes - FRAME_BYTES;
  const end = items.findIndex((item) => {
    room -= byteLength(defuse(lineOf(item))) + 1;
    return room < 0;
  });
  return items.slice(0, end < 0 ? undefined : end);
}
