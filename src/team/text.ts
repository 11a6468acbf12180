import { closest, distance } from "fastest-levenshtein";

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

/** The longest start of `text` that fits in `bytes` of UTF-8, never splitting a character. */
export function headOf(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(bytes, 0))).read);
}

/** Someone's text on one line, short enough for a notice or a table. */
export function excerpt(text: string, length = 120): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Input echoed in a refusal: quoted and bounded, whatever was sent. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 79)}…` : value);
}

export function listOf(items: readonly string[], most = 20): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** `Did you mean "x"? ` for a near miss, otherwise nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  if (known.length === 0 || typed.length > 100) return "";
  const word = typed.toLowerCase();
  const best = closest(word, known);
  return distance(word, best) <= Math.max(2, best.length / 3) ? `Did you mean ${quote(best)}? ` : "";
}

export function splitList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}
