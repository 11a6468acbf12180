import { configure } from "../../src/team/configure.ts";
import { Draft } from "../../src/team/draft.ts";
import { findMember } from "../../src/team/roster/lookup.ts";
import { join } from "../../src/team/roster/rules.ts";
import { USER } from "../../src/team/roster/state.ts";
import { nextTask } from "../../src/team/schedule/choose.ts";
import { initialState } from "../../src/team/state.ts";
import { subject } from "../../src/team/subjects.ts";
import { createTasks } from "../../src/team/tasks/create.ts";
import { claimNext } from "../../src/team/tasks/start.ts";
import { interleave, median, type Probe, timed } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";

const CHOICES = 100;

/** For each kind of board, its task number `n`. */
const BOARDS: Record<string, (n: number) => object> = {
  "no scopes": (n) => ({ estimate: 1 + (n % 7) }),
  chains: (n) => ({ depends_on: n % 8 > 0 ? [`t${n - 1}`] : [], write_scopes: [`src/${n}.ts`] }),
  "a third on two files": (n) => ({ write_scopes: [`src/${n}.ts`, ...(n % 3 > 0 ? [] : [`shared/${n % 2}.ts`])] }),
};

/** Four members are at work, and a fifth asks. */
function probe(size: number, task: (n: number) => object): Probe {
  const specs = Array.from({ length: size }, (_, n) => ({ task_id: `t${n}`, title: "A task", ...task(n) }));
  const state = initialState();
  const draft = new Draft(state, 0, new Map(specs.map(({ task_id }) => [subject.task(task_id), []])), USER);
  configure(draft, { max_tasks: size });
  createTasks(draft, findMember(state, USER), specs);
  for (const name of ["ann", "bob", "cy", "di"]) {
    join(draft, name, { scope: "member", human: false });
    claimNext(draft, findMember(state, name));
  }
  return timed(() => {
    for (let n = 0; n < CHOICES; n++) nextTask(state, { name: "eve", kinds: [], takesUnassigned: true });
  });
}

/** The scheduler's rule by itself, with no journal. */
export default async function choosing({ samples }: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, task] of Object.entries(BOARDS)) {
    const { small, large } = await interleave(samples(100), { small: probe(256, task), large: probe(2_560, task) });
    const each = (ms: number[]): number => (median(ms) * 1_000) / CHOICES;
    const against = { name: "256 open tasks", value: each(small) };
    rows.push({
      measure: `Choosing among 2,560 open tasks, ${name}`,
      value: each(large),
      unit: "µs",
      against,
      atMost: 2,
    });
  }
  return rows;
}
