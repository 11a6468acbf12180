import type { Report } from "../tools/report.ts";
import { reportText, TASK_COLUMNS, taskCells } from "../tools/report-text.ts";
import { table } from "./table.ts";

export function reportWithTable(report: Report): string {
  const header = TASK_COLUMNS.map((column) => column.toUpperCase());
  return [reportText(report), ...(report.tasks.length > 0 ? [table(header, report.tasks.map(taskCells))] : [])].join(
    "\n\n",
  );
}
