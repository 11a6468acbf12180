import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crewline } from "../products/crewline.ts";
import { TITLE } from "../products/product.ts";
import { interleave, median, type Probe, time, timed } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";
import type { Server } from "../server.ts";
import { MESSAGE, prose } from "../workloads.ts";

const DOCUMENT = prose(4_000);

/** A team whose board holds `tasks` open tasks: the given ones, then ready ones that are assigned to `assignee`. */
async function teamOf(
  bench: Bench,
  tasks: number,
  given: object[],
  settings = {},
  assignee?: string,
): Promise<Crewline> {
  const team = await Crewline.open(bench.sandbox, { max_tasks: tasks, ...settings });
  for (const name of ["lead", "alice", "bob"]) await team.descriptor(name);
  const rest = Array.from({ length: tasks - given.length }, () => ({ assignee }));
  const file = join(team.home, "tasks.json");
  writeFileSync(file, JSON.stringify([...given, ...rest].map((task) => ({ title: TITLE, content: MESSAGE, ...task }))));
  await team.cli("task", "import", file);
  return team;
}

async function serverOf(team: Crewline, member: string): Promise<Server> {
  return (await team.join(member)).server;
}

/** Times the step of a cycle that has this name. The other steps bring the team back to where it began. */
function stepsOf(cycle: Record<string, () => Promise<unknown>>, names: string[]): Record<string, Probe> {
  const probe = (name: string) => async (): Promise<number> => {
    const times = new Map<string, number>();
    for (const [step, run] of Object.entries(cycle)) times.set(step, await time(run));
    return times.get(name) ?? Number.NaN;
  };
  return Object.fromEntries(names.map((name) => [name, probe(name)]));
}

async function gateProbes(bench: Bench, tasks: number): Promise<Record<string, Probe>> {
  const task_id = "gated";
  const team = await teamOf(bench, tasks, [{ task_id, reviewers: ["bob"] }]);
  const pia = await bench.sandbox.connect(team.command(["mcp"], await team.cli("invite", "pia", "--plan-first")));
  const [lead, bob] = [await serverOf(team, "lead"), await serverOf(team, "bob")];
  let request_id = "";
  const cycle = {
    async submit_plan() {
      request_id = String(/req-\d+/.exec(await pia.call("submit_plan", { task_id, plan: MESSAGE })));
    },
    approve: () => lead.call("approve", { request_id, approved: true }),
    "Complete into review": () => pia.call("claim_task", { status: "completed" }),
    verify_task: () => bob.call("verify_task", { task_id, decision: "pass" }),
    reopen: () => lead.call("update_task", { task_id, action: "reopen" }),
  };
  const path = "notes.md";
  const workspace = (action: string, more = {}): Probe => timed(() => bob.call("workspace", { action, path, ...more }));
  await bob.call("workspace", { action: "write", path, content: DOCUMENT });
  const locking = { "workspace lock": workspace("lock"), "workspace unlock": workspace("unlock") };
  return {
    ...stepsOf(cycle, ["submit_plan", "approve", "Complete into review", "verify_task"]),
    "workspace write, 4 KB": workspace("write", { content: DOCUMENT }),
    "workspace read": workspace("read"),
    "workspace list": workspace("list"),
    "workspace history": workspace("history"),
    ...stepsOf(locking, Object.keys(locking)),
  };
}

async function completionProbe(
  bench: Bench,
  tasks: number,
  name: string,
  settings: object,
): Promise<Record<string, Probe>> {
  const team = await teamOf(bench, tasks, [], settings, "alice");
  const [lead, alice] = [await serverOf(team, "lead"), await serverOf(team, "alice")];
  const cycle = {
    claim: () => alice.call("claim_task"),
    [name]: () => alice.call("claim_task", { status: "completed" }),
    refill: () => lead.call("create_task", { tasks: [{ title: TITLE, assignee: "alice" }] }),
  };
  return stepsOf(cycle, [name]);
}

async function probesOn(bench: Bench, tasks: number): Promise<Record<string, Probe>> {
  return {
    ...(await gateProbes(bench, tasks)),
    ...(await completionProbe(bench, tasks, "Complete and be handed the next", { dispatch_mode: "scheduled" })),
    ...(await completionProbe(bench, tasks, "Complete with an empty check", { check_command: "true" })),
  };
}

/** None of these calls should cost more on a larger board. */
export default async function gates(bench: Bench): Promise<Row[]> {
  const [small, large] = [await probesOn(bench, 256), await probesOn(bench, 2_560)];
  const rows: Row[] = [];
  for (const name of Object.keys(small)) {
    const samples = await interleave(bench.samples(200), { small: small[name], large: large[name] });
    const against = { name: "256 open tasks", value: median(samples.small) };
    rows.push({ measure: `${name}, 2,560 open tasks`, value: median(samples.large), unit: "ms", against, atMost: 1.5 });
  }
  return rows;
}
