import { importLines } from "../../plans/import.ts";
import { forecastText } from "../../team/schedule/forecast.ts";
import { listOf } from "../../team/text.ts";
import type { Difference } from "./declare.ts";
import type { UpResult } from "./up.ts";

function differenceLines(differences: readonly Difference[], nextStep: (name: string) => string): string[] {
  return differences.map(
    ({ name, fields }) => `${name} differs from the file in ${listOf(fields)}, and is left as it is. ${nextStep(name)}`,
  );
}

/** Settings are shown in full, since they can hold commands that will be run. */
export function upText({
  dry_run,
  settings,
  resumed,
  spawned,
  created,
  forecast,
  differences,
  other_settings,
  format,
  skipped = [],
  notes = [],
  warning,
}: UpResult): string {
  const [set, resume, launch, create] = dry_run
    ? ["Would set", "Would resume", "Would launch", "Would create"]
    : ["Set", "Resumed", "Launched", "Created"];
  const alsoSet = format ? "Settings kept from before" : "Also set, but not by this file";
  const changes = [
    ...Object.entries(settings).map(([name, value]) => `${set} ${name} to ${JSON.stringify(value)}`),
    ...(resumed ? [`${resume} the team`] : []),
    ...spawned.map(({ name, cli, cwd, error }) => error ?? `${launch} ${name} (${cli}) in ${cwd}`),
    ...(created.length > 0 ? [`${create} ${listOf(created, 100)}`] : []),
  ];
  return [
    ...(changes.length > 0 ? changes : ["Nothing to add."]),
    ...importLines({ skipped, notes }),
    ...(forecast ? [forecastText(forecast)] : []),
    ...differenceLines(differences.members, (name) => `To start it anew: crewline shutdown ${name}, then up again.`),
    ...differenceLines(differences.tasks, () => "Use crewline task update, or a new task_id."),
    ...(other_settings.length > 0 ? [`${alsoSet}: ${other_settings.join(", ")}`] : []),
    ...(warning ? [warning] : []),
  ].join("\n");
}
