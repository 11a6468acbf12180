import type { TeamState } from "../state.ts";
import { listOf } from "../text.ts";
import { count } from "./figures.ts";
import type { Need } from "./needs.ts";

/** What is worth interrupting a person for: a need, or the end of the job. */
export type NewsItem = Omit<Need, "kind"> & { kind: Need["kind"] | "finished" };

export interface Notification {
  event: "needed" | "finished";
  team: string;
  title: string;
  body: string;
  items: NewsItem[];
}

/** Items that arise within this time of the first share one notification. */
export const FOLD_MS = 2_000;

/** The end of the job, from when every task is finished until another is opened. */
export function endOfJob({ stalls, runtime, board }: TeamState): NewsItem[] {
  if (!stalls.completed) return [];
  const { completed, cancelled } = board.finished;
  const text = `${count(completed, "task")} completed${cancelled > 0 ? `, ${cancelled} cancelled` : ""}`;
  return [
    {
      id: `finished ${completed} ${cancelled} ${runtime.progress}`,
      kind: "finished",
      text,
      command: "crewline report",
    },
  ];
}

/** A person knows which tasks they took. */
export function isNews({ kind }: NewsItem): boolean {
  return kind !== "task";
}

export function notificationOf(team: string, items: NewsItem[]): Notification {
  const event = items.some(({ kind }) => kind === "finished") ? "finished" : "needed";
  const title = `Crewline: team ${team} ${event === "finished" ? "has finished" : "needs you"}`;
  const texts = items.map(({ text }) => text);
  return { event, team, title, body: texts.length > 3 ? listOf(texts, 3) : texts.join("\n"), items };
}
