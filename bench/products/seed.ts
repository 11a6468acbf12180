import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { EventBody } from "../../src/team/events.ts";
import type { Sandbox } from "../sandbox.ts";
import { MESSAGE, prose } from "../workloads.ts";
import { Crewline } from "./crewline.ts";
import { TITLE } from "./product.ts";

/** The size of a team's journal, in each direction that it can grow. */
export interface Shape {
  /** The lead, alice, and so many more as make this number. */
  members: number;
  /** Open tasks, `task-1` to `task-N`. */
  tasks: number;
  /** Each waits for up to so many of those just before it: 1 makes a chain. */
  prerequisites: number;
  /** Messages that wait for alice. They are the journal's last events. */
  unread: number;
  messageBytes: number;
  finishedTasks: number;
  /** Events of history: the finished tasks, and mail that was read. */
  pastEvents: number;
}

export const EMPTY: Shape = {
  members: 2,
  tasks: 0,
  prerequisites: 1,
  unread: 0,
  messageBytes: 200,
  finishedTasks: 0,
  pastEvents: 0,
};

const range = (length: number): number[] => Array.from({ length }, (_, i) => i + 1);

function created(task_id: string, depends_on: string[]): EventBody {
  const fields = { title: TITLE, content: MESSAGE, write_scopes: [], assignee: null, reviewers: [] };
  return { type: "task.created", task_id, depends_on, ...fields };
}

function eventsOf(shape: Shape): EventBody[] {
  const events: EventBody[] = [{ type: "team.configured", settings: { max_tasks: 10_000, max_members: 20 } }];
  for (const n of range(shape.members - 1)) {
    const member = n === 1 ? "alice" : `member-${n}`;
    events.push({ type: "member.joined", member, scope: "member", human: false, plan_first: false, description: "" });
  }
  for (const task_id of range(shape.finishedTasks).map((n) => `old-${n}`)) {
    events.push(
      created(task_id, []),
      { type: "task.claimed", task_id, assignee: "alice", status: "in_progress" },
      { type: "task.completed", task_id, note: "Done.", depends_on: [] },
    );
  }
  while (events.length < shape.pastEvents) {
    const after = events.push({ type: "message.sent", to: ["alice"], content: MESSAGE });
    events.push({ type: "mail.delivered", member: "alice", after, offset: 0 });
  }
  for (const n of range(shape.tasks)) {
    const earlier = range(Math.min(shape.prerequisites, n - 1)).map((back) => `task-${n - back}`);
    events.push(created(`task-${n}`, earlier.reverse()));
  }
  const content = prose(shape.messageBytes);
  return events.concat(range(shape.unread).map(() => ({ type: "message.sent", to: ["alice"], content })));
}

function* exportOf(events: EventBody[]): Generator<string> {
  const time = new Date().toISOString();
  yield `${JSON.stringify({ format: "crewline-team", version: 1, events: events.length })}\n`;
  for (const [i, event] of events.entries()) yield `${JSON.stringify({ seq: i + 1, time, actor: "lead", ...event })}\n`;
}

/** A team of this shape, made by `crewline import`: a million calls would take too long. */
export async function seed(sandbox: Sandbox, shape: Shape): Promise<{ team: Crewline; firstUnread: number }> {
  const team = new Crewline(sandbox);
  const [events, file] = [eventsOf(shape), join(team.home, "seed.jsonl")];
  await pipeline(exportOf(events), createWriteStream(file));
  await team.cli("import", file);
  rmSync(file);
  return { team, firstUnread: events.length - shape.unread + 1 };
}
