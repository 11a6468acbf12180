import wrap from "wrap-ansi";
import type { Request } from "../../team/requests/state.ts";
import type { Task } from "../../team/tasks/task.ts";
import { excerpt } from "../../team/text.ts";
import type { MemberView } from "../../tools/list-members.ts";
import { printable } from "../output.ts";
import { fit } from "../table.ts";
import { memberTable, taskTable } from "../tables.ts";

/** Everything that the console shows above its prompt. */
export interface TeamView {
  team: string;
  you: string;
  members: MemberView[];
  /** The open tasks, most pressing first. */
  tasks: Task[];
  completed: number;
  requests: Request[];
}

export interface FeedLine {
  text: string;
  tone?: "mail" | "error" | "quiet";
}

const STYLES = { heading: 1, quiet: 2, error: 31, attention: 33, mail: 36 };

function paint(style: keyof typeof STYLES | undefined, text: string): string {
  return style && !process.env.NO_COLOR ? `\u001b[${STYLES[style]}m${text}\u001b[0m` : text;
}

function rule(title: string, width: number): string {
  return paint("heading", fit(`── ${title} `.padEnd(width, "─"), width));
}

/** At most `height` lines, the last of which says what was left out. */
function shorten<Item>(items: Item[], height: number, draw: (shown: Item[]) => string[]): string[] {
  if (items.length <= height) return draw(items);
  return [...draw(items.slice(0, height - 1)), paint("quiet", `… and ${items.length - height + 1} more`)];
}

function tableLines(table: string): string[] {
  return table.split("\n").map((line, index) => (index === 0 ? paint("quiet", line) : line));
}

/** The last `height` lines of the feed, ending `scroll` lines above the newest. Only those get wrapped. */
function feedLines(feed: readonly FeedLine[], width: number, height: number, scroll: number): string[] {
  const lines: string[] = [];
  for (const { text, tone } of feed.toReversed()) {
    if (lines.length >= height + scroll) break;
    const wrapped = wrap(printable(text).replaceAll("\t", "  "), width, { hard: true, trim: false }).split("\n");
    lines.unshift(...wrapped.map((line) => paint(tone, line)));
  }
  const end = Math.max(lines.length - scroll, Math.min(height, lines.length));
  return lines.slice(Math.max(end - height, 0), end);
}

/** Exactly `height` lines, none wider than `width`. */
export function frame(
  view: TeamView,
  feed: readonly FeedLine[],
  scroll: number,
  width: number,
  height: number,
): string[] {
  const { team, you, members, tasks, completed, requests } = view;
  const share = Math.max(Math.floor((height - 6) / 4), 2);
  const requestLine = ({ id, member, kind, text, unsandboxed }: Request): string => {
    const what = `${member}'s ${kind}${unsandboxed ? ", outside any sandbox" : ""}`;
    return paint("attention", fit(printable(`/approve ${id}  ${what}: ${excerpt(text, width)}`), width));
  };
  const top = [
    rule(`${team}: you are ${you}`, width),
    ...shorten(members, share + 1, (shown) => tableLines(memberTable(shown, width))),
    ...(requests.length > 0 ? [rule("Waiting for you", width)] : []),
    ...shorten(requests, 3, (shown) => shown.map(requestLine)),
    rule(`Tasks: ${tasks.length} open, ${completed} completed`, width),
    ...shorten(tasks, share, (shown) => (shown.length > 0 ? tableLines(taskTable(shown, width)) : [])),
    rule(scroll > 0 ? "Feed (scrolled back)" : "Feed", width),
  ];
  const lines = [...top, ...feedLines(feed, width, Math.max(height - top.length - 1, 0), scroll)];
  const body = Array.from({ length: Math.max(height - 1, 0) }, (_, row) => lines[row] ?? "");
  return [
    ...body,
    paint("quiet", fit("Text goes to the lead · @name · @all · /help · Tab completes · Ctrl-D quits", width)),
  ];
}
