import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Report } from "../../../tools/report.ts";
import { reportFacts, reportMarkdown, TASK_COLUMNS, taskCells } from "../../../tools/report-text.ts";
import { read, useQuery, useTicks } from "../client.ts";
import { count, label, plain } from "../format.ts";
import { useScene } from "../scene.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, Problem, Status, TaskLink } from "../ui/parts.tsx";

const REFRESH_MS = 3_000;
const ROWS_AT_A_TIME = 100;

/** The view loads only the tasks that it shows. A copy has them all. */
async function wholeReport(): Promise<Blob> {
  return new Blob([reportMarkdown(await read<Report>("report", {}))], { type: "text/plain" });
}

export function ReportView(): VNode {
  const { at, tell } = useScene();
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const query = at === undefined ? { finished: shown } : undefined;
  const { data, error } = useQuery<Report>("report", query, useTicks(REFRESH_MS));
  if (at !== undefined) return <Empty title="The report is not replayed">Go back to now to see it.</Empty>;
  if (!data) return <Problem error={error} />;
  const { open, completed, cancelled } = data.counts;
  const left = open + completed + cancelled - shown;
  const copy = (): void =>
    void navigator.clipboard.write([new ClipboardItem({ "text/plain": wholeReport() })]).then(
      () => tell("Copied the report."),
      () => tell("The report could not be copied. Use: crewline report --markdown"),
    );
  return (
    <div class="report">
      <Problem error={error} />
      <dl>
        {Object.entries(reportFacts(data)).map(([name, fact]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{fact}</dd>
          </div>
        ))}
      </dl>
      <Button onClick={copy}>Copy as Markdown</Button>
      {data.tasks.length > 0 && (
        <div class="table">
          <table>
            <thead>
              <tr>
                {TASK_COLUMNS.map((column) => (
                  <th key={column}>{column}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {data.tasks.slice(-shown).map((task) => (
                <tr key={task.id}>
                  <td>
                    <TaskLink id={task.id} />
                  </td>
                  <td>
                    <Status of={task.status}>{label(taskCells(task)[1] ?? "")}</Status>
                  </td>
                  {taskCells(task)
                    .slice(2)
                    .map((cell, column) => (
                      <td key={column}>{plain(cell)}</td>
                    ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {left > 0 && <Button onClick={() => setShown(shown * 2)}>Show more ({count(left)} left)</Button>}
    </div>
  );
}
