import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crewline } from "../products/crewline.ts";
import { median, time } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";

const TASKS = 2_560;
const numbers = Array.from({ length: TASKS }, (_, index) => index + 1);
const title = (number: number): string => `Write part ${number} in src/part${number}.ts`;
const parentOf = (number: number): number[] => (number > 1 ? [number >> 1] : []);

const PLANS: Record<string, string> = {
  "Spec Kit": numbers
    .map((n) => `${n % 40 === 1 ? `\n## Phase ${n}\n\n` : ""}- [ ] T${1_000 + n} ${n % 4 ? "[P] " : ""}${title(n)}`)
    .join("\n"),
  checklist: numbers.map((n) => `${n}. [ ] ${title(n)}`).join("\n"),
  Beads: numbers
    .map((n) => ({
      id: `b-${n}`,
      title: title(n),
      dependencies: parentOf(n).map((p) => ({ depends_on_id: `b-${p}` })),
    }))
    .map((issue) => JSON.stringify(issue))
    .join("\n"),
  "Task Master": JSON.stringify({
    master: { tasks: numbers.map((n) => ({ id: n, title: title(n), status: "pending", dependencies: parentOf(n) })) },
  }),
};

/** `crewline task import` into a new team, from the start of the process to its end. */
export default async function plans(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [format, text] of Object.entries(PLANS)) {
    const samples: number[] = [];
    while (samples.length < bench.samples(5)) {
      const team = await Crewline.open(bench.sandbox, { max_tasks: TASKS });
      const file = join(team.home, "plan");
      writeFileSync(file, text);
      samples.push(await time(() => team.cli("task", "import", file)));
    }
    rows.push({ measure: `Import 2,560 tasks, ${format}`, value: median(samples), unit: "ms", atMost: 1_000 });
  }
  return rows;
}
