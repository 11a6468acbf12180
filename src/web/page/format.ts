import type { Usage } from "../../team/runs/state.ts";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function count(number: number, noun?: string): string {
  return `${number.toLocaleString("en")}${noun ? ` ${noun}${number === 1 ? "" : "s"}` : ""}`;
}

/** Empty if nothing was used. A CLI that reports no cost shows none, which is not the same as free. */
export function spending({ input_tokens = 0, output_tokens = 0, cost_usd }: Partial<Usage>): string {
  const tokens = input_tokens + output_tokens;
  return dotted(tokens > 0 && `${compact.format(tokens)} tokens`, !!cost_usd && dollars.format(cost_usd));
}

export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** The time of day, with the date unless that is today. */
export function moment(time: string | number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? clock.format(date) : `${day.format(date)}, ${clock.format(date)}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1_000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7_200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3_600)} h`;
}

const LABELS: Record<string, string> = { pending: "Ready", waiting_for_approval: "Needs approval" };

/** `in_progress` as "In progress". */
export function label(name: string): string {
  return LABELS[name] ?? name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

/** Spells out the characters that reorder text, so that a command to be approved reads as it will run. */
export function plain(text: string): string {
  return text.replace(/[\u202A-\u202E\u2066-\u2069]/g, (control) => `\\u${control.charCodeAt(0).toString(16)}`);
}
