import type { Usage } from "../runs/state.ts";

// How the report, the terminal and the board all write amounts.

export function count(number: number, noun?: string): string {
  return `${number.toLocaleString("en")}${noun ? ` ${noun}${number === 1 ? "" : "s"}` : ""}`;
}

export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Empty if nothing was used. A CLI that reports no cost shows none, which is not the same as free. */
export function spending({ input_tokens = 0, output_tokens = 0, cost_usd }: Partial<Usage>): string {
  const tokens = Math.round(input_tokens + output_tokens);
  return dotted(
    tokens > 0 && `${tokens.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 })} tokens`,
    !!cost_usd && (cost_usd < 0.005 ? "under $0.01" : `$${cost_usd.toFixed(2)}`),
  );
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1_000);
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 > 0 ? ` ${minutes % 60} min` : ""}`;
}
