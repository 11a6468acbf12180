import { Crewline } from "../products/crewline.ts";
import { agentBus, agentTasks } from "../products/peers.ts";
import type { MailSeat, Team } from "../products/product.ts";
import type { Sandbox } from "../sandbox.ts";
import { type Bench, type Row, versus } from "../section.ts";
import type { Server } from "../server.ts";
import { MESSAGE } from "../workloads.ts";

// The job: a lead and two workers join, and the lead posts twenty tasks. Each worker asks one question and gets an
// answer, and they take turns finishing tasks with a note. The lead then reads all twenty notes.
// The tasks are independent, because agent-bus does not hold back a task for its prerequisites.
const TASKS = Array.from({ length: 20 }, (_, i) => ({ title: `Port module ${i + 1}`, content: MESSAGE }));
const WORKERS = ["alice", "bob"];
const noteOn = (task: number): string => `Ported module ${task + 1}; its tests pass.`;

/** The steps that differ by product, each by the fewest calls that the product offers. */
interface Steps {
  post(lead: Server): Promise<unknown>;
  /** Finishes the `task`th task. The worker's `first` has yet to be claimed; after the `last` it takes no more. */
  finish(worker: Server, turn: { name: string; task: number; first: boolean; last: boolean }): Promise<unknown>;
  readNotes(lead: Server): Promise<string>;
}

const CREWLINE: Steps = {
  post: (lead) => lead.call("create_task", { tasks: TASKS }),
  async finish(worker, { task, first, last }) {
    if (first) await worker.call("claim_task");
    await worker.call("claim_task", { status: "completed", note: noteOn(task), claim_next: !last });
  },
  readNotes: (lead) => lead.call("read_inbox"),
};

const AGENT_BUS: Steps = {
  async post(lead) {
    for (const { title, content } of TASKS) {
      await lead.call("create_task", { requested_by: "lead", title, description: content });
    }
  },
  async finish(worker, { name: agent, task }) {
    const { id } = JSON.parse(await worker.call("claim_best_task", { agent }));
    await worker.call("update_task", { agent, task_id: id, state: "completed", result: noteOn(task) });
  },
  // Its notices of claims and completions are shorter than its list of the tasks.
  readNotes: (lead) => lead.call("inbox", { agent: "lead", limit: 500 }),
};

async function job(team: Team<MailSeat> | undefined, steps: Steps): Promise<Server["paid"]> {
  if (!team) return { calls: Number.NaN, resultBytes: Number.NaN };
  const lead = await team.join("lead");
  const workers = await Promise.all(WORKERS.map(async (name) => ({ name, ...(await team.join(name)) })));
  for (const worker of workers) {
    await worker.send("lead", "Which branch do I start from?");
    await lead.wait();
    await lead.send(worker.name, "Start from main.");
    await worker.wait();
  }
  await steps.post(lead.server);
  for (let task = 0; task < TASKS.length; ) {
    for (const { name, server } of workers) {
      const [first, last] = [task < workers.length, task >= TASKS.length - workers.length];
      await steps.finish(server, { name, task: task++, first, last });
    }
  }
  const read = await steps.readNotes(lead.server);
  if (!TASKS.every((_, task) => read.includes(noteOn(task)))) throw new Error(`The lead missed a note:\n${read}`);
  const total = (key: keyof Server["paid"]): number => [lead, ...workers].reduce((n, s) => n + s.server.paid[key], 0);
  return { calls: total("calls"), resultBytes: total("resultBytes") };
}

async function toolBytes(sandbox: Sandbox, team: Team | undefined, member: string): Promise<number> {
  return team ? (await sandbox.connect(await team.server(member))).toolBytes() : Number.NaN;
}

/** What a model pays: tool definitions on every request, and calls and results for one fixed job. */
export default async function cost({ sandbox, peers }: Bench): Promise<Row[]> {
  const [crewline, bus] = [await Crewline.open(sandbox), agentBus(sandbox, peers)];
  const member = await toolBytes(sandbox, crewline, "alice");
  const [own, theirs] = [await job(crewline, CREWLINE), await job(bus, AGENT_BUS)];
  return [
    { measure: "tools/list, operator", value: await toolBytes(sandbox, crewline, "lead"), unit: "B", atMost: 8800 },
    { measure: "tools/list, member", value: member, unit: "B", atMost: 5000 },
    ...versus("tools/list, member", member, "B", [
      { name: "agent-bus", value: await toolBytes(sandbox, bus, "alice") },
      { name: "agent-tasks", value: await toolBytes(sandbox, agentTasks(sandbox, peers), "alice") },
    ]),
    ...versus("20-task job, calls", own.calls, "", [{ name: "agent-bus", value: theirs.calls, atMost: 0.5 }]),
    ...versus("20-task job, results", own.resultBytes, "B", [
      { name: "agent-bus", value: theirs.resultBytes, atMost: 0.25 },
    ]),
  ];
}
