import { isActive, type Task, type TaskEvent } from "../../team/tasks/task.ts";

const MOST_STINTS = 1_000;

/** A stretch in which one member had one task in one status. Times are in milliseconds. */
export interface Stint extends Pick<Task, "id" | "title" | "status"> {
  member: string;
  seq: number;
  start: number;
  end: number;
}

export interface Timeline {
  /** Oldest first. One that reaches into the period is given whole. */
  stints: Stint[];
  /** Where the drawing starts: at the first stint, or at the start of the period if that is later. */
  from: number;
  /** How many earlier ones of the period are left out. */
  omitted: number;
}

export class WorkLog {
  readonly #stints: Stint[] = [];
  readonly #open = new Map<string, Stint>();

  /** `task` is as the event left it, and undefined once it is finished. */
  record({ seq, time, task_id: id }: TaskEvent, task: Task | undefined): void {
    const current = this.#open.get(id);
    if (current && current.member === task?.assignee && current.status === task.status) return;
    if (current) current.end = Date.parse(time);
    this.#open.delete(id);
    if (!task?.assignee || !isActive(task)) return;
    const { title, status, assignee: member } = task;
    const stint = { id, title, status, member, seq, start: Date.parse(time), end: Infinity };
    this.#stints.push(stint);
    this.#open.set(id, stint);
  }

  between(from: number, to: number, lastSeq: number): Timeline {
    const within = this.#stints.filter(({ seq, end }) => seq <= lastSeq && end >= from);
    const stints = within.slice(-MOST_STINTS).map((stint) => ({ ...stint, end: Math.min(stint.end, to) }));
    return { stints, from: Math.max(from, stints[0]?.start ?? to), omitted: within.length - stints.length };
  }
}
