import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Report } from "../../../tools/report.ts";
import { reportFacts, reportMarkdown, TASK_COLUMNS, taskCells } from "../../../tools/report-text.ts";
import { useQuery, useTicks } from "../client.ts";
import { count, label, plain } from "../format.ts";
import { useScene } from "../scene.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, Problem, Status, TaskLink } from "../ui/parts.tsx";

const REFRESH_MS = 3_000;
const ROWS_AT_A_TIME = 100;

export function ReportView(): VNode {
  const { at, tell } = useScene();
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const { data, error } = useQuery<Report>("report", at === undefined ? {} : undefined, useTicks(REFRESH_MS));
  if (at !== undefined) return <Empty title="The report is not replayed">Go back to now to see it.</Empty>;
  if (!data) return <Problem error={error} />;
  const copy = (): void =>
    void navigator.clipboard.writeText(reportMarkdown(data)).then(
      () => tell("Copied the report."),
      () => tell("The browser did not allow that. Use: crewline report --markdown"),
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
      {data.tasks.length > shown && (
        <Button onClick={() => setShown(shown * 2)}>
          Show earlier tasks ({count(data.tasks.length - shown)} left)
        </Button>
      )}
    </div>
  );
}
