import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crewline } from "../products/crewline.ts";
import { TITLE } from "../products/product.ts";
import { interleave, median, time } from "../sampling.ts";
import { type Command, run } from "../sandbox.ts";
import type { Bench, Row } from "../section.ts";

const AGENT = join(import.meta.dirname, "../../test/teammates/acp-agent.mjs");
const UP = "crewline up, run again";

interface Specimen {
  /** Takes one task from its claim to its merge, and keeps each step's time. */
  cycle(): Promise<number>;
  times: Map<string, number[]>;
  stop(): Promise<unknown>;
}

/** A repository of one file, a board of `size` open tasks, and a launched teammate with a worktree. */
async function specimen({ sandbox }: Bench, size: number): Promise<Specimen> {
  const team = new Crewline(sandbox);
  const project = sandbox.folder();
  const inProject = (args: string[], descriptor?: string): Command => ({
    ...team.command(args, descriptor),
    cwd: project,
  });
  const task_id = "task-0";
  const tasks = Array.from({ length: size }, (_, index) => ({
    task_id: `task-${index}`,
    title: TITLE,
    ...(index === 0 ? { reviewers: ["lead"] } : { assignee: "user" }),
  }));
  const clis = { agent: { driver: "acp", command: process.execPath, args: [AGENT], env: { TRANSCRIPTS: team.home } } };
  const members = [{ name: "alice", cli: "agent", isolation: "worktree" }];
  writeFileSync(
    join(project, "crewline.yaml"),
    JSON.stringify({ settings: { max_tasks: size }, clis, members, tasks }),
  );
  const begin = "git init -q && git add . && git -c user.name=B -c user.email=b@localhost commit -qm Begin";
  await run({ ...inProject([]), argv: ["sh", "-c", begin] });

  const [{ cwd }] = JSON.parse(await run(inProject(["up", "--json"]))).spawned;
  const [opened = ""] = readFileSync(join(team.home, "alice.jsonl"), "utf8").split("\n");
  const alice = await sandbox.connect(inProject(["mcp"], JSON.parse(opened).env.CREWLINE_TEAM_JOIN));
  const lead = await sandbox.connect(inProject(["mcp"], await team.descriptor("lead")));
  const times = new Map<string, number[]>();
  const step = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await time(work)]);
  };
  async function cycle(): Promise<number> {
    await step("Claim in a worktree", () => alice.call("claim_task", { task_id }));
    writeFileSync(join(cwd, "work.txt"), `${performance.now()}\n`);
    await step("Complete and commit", () => alice.call("claim_task", { status: "completed" }));
    await step("View the diff", () => lead.call("view_task", { task_id }));
    await lead.call("verify_task", { task_id, decision: "pass" });
    await step("merge_work", () => lead.call("merge_work", { name: "alice" }));
    await lead.call("update_task", { task_id, action: "reopen" });
    await step(UP, () => run(inProject(["up"])));
    return 0;
  }
  return { cycle, times, stop: () => team.cli("stop") };
}

/** Git's side should not cost more on a larger board. `up` reads a file of every task, so it may. */
export default async function worktrees(bench: Bench): Promise<Row[]> {
  const [small, large] = [await specimen(bench, 256), await specimen(bench, 2_560)];
  const count = bench.samples(20);
  try {
    await interleave(count, { small: small.cycle, large: large.cycle });
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
  return [...large.times].map(([name, samples]) => ({
    measure: `${name}, 2,560 open tasks`,
    value: median(samples.slice(-count)),
    unit: "ms",
    against: { name: "256 open tasks", value: median(small.times.get(name)?.slice(-count) ?? []) },
    atMost: name === UP ? 10 : 1.5,
  }));
}
