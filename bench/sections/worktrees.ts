import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { instantJob } from "../job/generate.ts";
import { Project } from "../job/project.ts";
import { Crewline } from "../products/crewline.ts";
import { TITLE } from "../products/product.ts";
import { interleave, median, time } from "../sampling.ts";
import { type Command, run } from "../sandbox.ts";
import type { Bench, Row } from "../section.ts";

const AGENT = join(import.meta.dirname, "../../test/teammates/acp-agent.mjs");
const UP = "crewline up, run again";

interface Specimen {
  /** Takes two tasks from their claims to their merge, and keeps each step's time. */
  cycle(): Promise<number>;
  times: Map<string, number[]>;
  stop(): Promise<unknown>;
}

/** A repository of so many files, a board of `size` open tasks, and two teammates with worktrees. The check does nothing. */
async function specimen({ sandbox }: Bench, files: number, size: number): Promise<Specimen> {
  const team = new Crewline(sandbox);
  const project = await Project.create(sandbox, instantJob(files, 0));
  const inProject = (args: string[], descriptor?: string): Command => ({
    ...team.command(args, descriptor),
    cwd: project.root,
  });
  const tasks = [
    { task_id: "reviewed", title: TITLE, reviewers: ["lead"] },
    { task_id: "plain", title: TITLE },
    ...Array.from({ length: size - 2 }, (_, index) => ({ task_id: `task-${index}`, title: TITLE, assignee: "user" })),
  ];
  const clis = { agent: { driver: "acp", command: process.execPath, args: [AGENT], env: { TRANSCRIPTS: team.home } } };
  const members = ["alice", "bob"].map((name) => ({ name, cli: "agent", isolation: "worktree", prompt: "!hang" }));
  const file = join(project.home, "crewline.yaml");
  writeFileSync(file, JSON.stringify({ settings: { max_tasks: size, check_command: "true" }, clis, members, tasks }));
  await run(inProject(["up", file]));

  async function teammate(name: string): Promise<{ claim(id: string): Promise<string>; complete(): Promise<string> }> {
    const opened = JSON.parse(readFileSync(join(team.home, `${name}.jsonl`), "utf8").split("\n")[0] ?? "");
    const server = await sandbox.connect(inProject(["mcp"], opened.env.CREWLINE_TEAM_JOIN));
    return {
      claim: (task_id) => server.call("claim_task", { task_id }),
      complete() {
        writeFileSync(join(opened.cwd, `${name}.txt`), `${performance.now()}\n`);
        return server.call("claim_task", { status: "completed" });
      },
    };
  }
  const [alice, bob] = [await teammate("alice"), await teammate("bob")];
  const lead = await sandbox.connect(inProject(["mcp"], await team.descriptor("lead")));
  const times = new Map<string, number[]>();
  const step = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await time(work)]);
  };
  async function land(): Promise<void> {
    await lead.call("verify_task", { task_id: "reviewed", decision: "pass" });
    while ((await lead.call("view_task", { task_id: "reviewed" })).includes("[landing")) await sleep(5);
  }
  async function cycle(): Promise<number> {
    await step("Start a task", () => alice.claim("reviewed"));
    await bob.claim("plain");
    await step("Hand in", alice.complete);
    await step("View the diff, with a copy to run", () => lead.call("view_task", { task_id: "reviewed" }));
    await step("Hand in and land", bob.complete);
    await step("Land on a tip that has moved", land);
    await step("Merge", () => lead.call("merge_work"));
    for (const task_id of ["reviewed", "plain"]) await lead.call("update_task", { task_id, action: "reopen" });
    await step(UP, () => run(inProject(["up", file])));
    return 0;
  }
  return { cycle, times, stop: () => team.cli("stop") };
}

/** Each step of a landing, by the size of the repository. It should not cost more on a larger board, though `up` may. */
export default async function worktrees(bench: Bench): Promise<Row[]> {
  const many = bench.quick ? 2_000 : 50_000;
  const [small, crowded, large] = [
    await specimen(bench, 1_000, 256),
    await specimen(bench, 1_000, 2_560),
    await specimen(bench, many, 256),
  ];
  const count = bench.samples(10);
  try {
    await interleave(count, { small: small.cycle, crowded: crowded.cycle, large: large.cycle });
  } finally {
    await Promise.all([small.stop(), crowded.stop(), large.stop()]);
  }
  return [...small.times.keys()].flatMap((name): Row[] => {
    const ms = ({ times }: Specimen): number => median(times.get(name)?.slice(-count) ?? []);
    const against = { name: "256 open tasks", value: ms(small) };
    const byTasks = { measure: `${name}, 2,560 open tasks`, value: ms(crowded), unit: "ms", against };
    if (name === UP) return [{ ...byTasks, atMost: 10 }];
    return [
      { measure: `${name}, 1,000 files`, value: ms(small), unit: "ms", atMost: 250 },
      { measure: `${name}, ${many.toLocaleString("en")} files`, value: ms(large), unit: "ms", atMost: 1_000 },
      { ...byTasks, atMost: 1.5, detail: true },
    ];
  });
}
