import { undeliveredText } from "../team/report/delivery.ts";
import { count, duration, spending } from "../team/report/figures.ts";
import type { Need } from "../team/report/needs.ts";
import { excerpt, listOf } from "../team/text.ts";
import type { Report, ReportedTask, Summary } from "./report.ts";

const MOST_NEEDS = 10;

function needLine({ text, command }: Need): string {
  return `${text}${command ? ` (${command})` : ""}`;
}

function progressLine({ counts: { open, completed, cancelled } }: Summary): string {
  const parts = Object.entries({ completed, open, cancelled }).filter(([, number]) => number > 0);
  return parts.map(([status, number]) => `${count(number)} ${status}`).join(", ") || "none";
}

/** Empty for a team that has landed nothing. */
function branchLine({ delivery, merged }: Report): string {
  const { landing, undelivered } = delivery;
  return [
    merged > 0 && `${count(merged, "task")} merged`,
    undelivered.length > 0 && `${undeliveredText(delivery)} (${listOf(undelivered)})`,
    landing.length > 0 && `waiting to land: ${listOf(landing)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

function timeLine({ elapsed_ms, task_ms }: Report): string {
  if (elapsed_ms === 0) return "no task has taken any yet";
  return `${duration(elapsed_ms)}, for ${duration(task_ms)} of work on tasks (${(task_ms / elapsed_ms).toFixed(1)}×)`;
}

function costLine({ usage, leaves_out }: Report): string {
  const total = spending(usage) || "nothing metered";
  return leaves_out.length > 0 ? `${total}. That leaves out ${leaves_out.join("; ")}.` : total;
}

/** The report's main figures by name, in the words that every form of it uses. */
export function reportFacts(report: Report): Record<string, string> {
  const Branch = branchLine(report);
  return { Tasks: progressLine(report), ...(Branch && { Branch }), Time: timeLine(report), Cost: costLine(report) };
}

/** What `status` starts with. */
export function summaryText({ needs, delivery }: Summary): string {
  const isUntold = delivery.undelivered.length > 0 && !needs.some(({ kind }) => kind === "merge");
  return `${needsText(needs)}${isUntold ? `\n${undeliveredText(delivery)}.` : ""}`;
}

function needsText(needs: Need[]): string {
  return [
    needs.length > 0 ? "Waiting for you:" : "Nothing is waiting for you.",
    ...needs.slice(0, MOST_NEEDS).map((need) => `  ${needLine(need)}`),
    ...(needs.length > MOST_NEEDS ? [`  and ${needs.length - MOST_NEEDS} more`] : []),
  ].join("\n");
}

export const TASK_COLUMNS = ["Task", "Status", "By", "Time", "Rounds", "Cost", "Title"];

export function taskCells({ id, status, assignee, ms, rounds, usage, title, merged }: ReportedTask): string[] {
  const time = ms > 0 ? duration(ms) : "";
  return [
    id,
    status === "completed" && merged !== undefined ? (merged ? "merged" : "landed") : status.replace("_", " "),
    assignee ?? "",
    time,
    rounds > 0 ? String(rounds) : "",
    spending(usage),
    excerpt(title, 200),
  ];
}

/** The report without its table of tasks. */
export function reportText(report: Report): string {
  const facts = Object.entries(reportFacts(report)).map(([name, fact]) => `${name}: ${fact}`);
  return [needsText(report.needs), ...facts].join("\n");
}

/** Agents' text must not become markup, a link, a mention or a reference to an issue. */
function asMarkdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&!$]/g, "\\$&").replace(/[@#]|:(?=\/\/)|(?<=www)(?=\.)/gi, "$&\u2060");
}

export function reportMarkdown(report: Report): string {
  const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const needs = report.needs.map((need) => `- ${asMarkdownText(needLine(need))}`);
  const table = [
    TASK_COLUMNS,
    TASK_COLUMNS.map(() => "---"),
    ...report.tasks.map((task) => taskCells(task).map(asMarkdownText)),
  ];
  return [
    `## Team ${asMarkdownText(report.team)}`,
    Object.entries(reportFacts(report))
      .map(([name, fact]) => `- **${name}:** ${asMarkdownText(fact)}`)
      .join("\n"),
    ...(needs.length > 0 ? ["### Waiting for a person", needs.join("\n")] : []),
    ...(report.tasks.length > 0 ? ["### Tasks", table.map(row).join("\n")] : []),
  ].join("\n\n");
}
