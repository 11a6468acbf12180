import type { TeamEvent } from "../events.ts";
import { ReadyQueue } from "../schedule/ready-queue.ts";
import { evolveTask, isActive, isOpen, isTaskEvent, isWaiting, type Task } from "./task.ts";

export interface SavedBoard {
  tasks: Task[];
  lastNumber: number;
  finished: { completed: number; cancelled: number };
}

/** Sets of task ids by key. */
class Index {
  readonly #ids = new Map<string, Set<string>>();

  get(key: string): Iterable<string> {
    return this.#ids.get(key) ?? [];
  }

  has(key: string): boolean {
    return this.#ids.has(key);
  }

  add(key: string, id: string): void {
    this.#ids.set(key, (this.#ids.get(key) ?? new Set<string>()).add(id));
  }

  delete(key: string, id: string): void {
    const ids = this.#ids.get(key);
    if (ids?.delete(id) && ids.size === 0) this.#ids.delete(key);
  }
}

const ACTIVE = "active";
const readyFor = (assignee: string | null): string => `ready:${assignee ?? ""}`;

const byAge = (a: Task, b: Task): number => a.created_seq - b.created_seq;

function groupOf(task: Task): string {
  if (isActive(task)) return ACTIVE;
  return task.status === "pending" ? readyFor(task.assignee) : task.status;
}

/** The open tasks, indexed so that a call costs what it touches and not the size of the board. */
export class Board {
  readonly #tasks = new Map<string, Task>();
  readonly #groups = new Index();
  #dependents: Index | undefined;
  #queue: ReadyQueue | undefined;
  /** The highest N of any `task-N` so far. */
  lastNumber: number;
  finished: SavedBoard["finished"];

  constructor(saved: SavedBoard = { tasks: [], lastNumber: 0, finished: { completed: 0, cancelled: 0 } }) {
    this.lastNumber = saved.lastNumber;
    this.finished = saved.finished;
    for (const task of saved.tasks) this.#replace(undefined, task);
  }

  save(): SavedBoard {
    return { tasks: this.all(), lastNumber: this.lastNumber, finished: this.finished };
  }

  get finishedCount(): number {
    return this.finished.completed + this.finished.cancelled;
  }

  get size(): number {
    return this.#tasks.size;
  }

  get(id: string): Task | undefined {
    return this.#tasks.get(id);
  }

  all(): Task[] {
    return [...this.#tasks.values()];
  }

  active(): Task[] {
    return this.#oldestFirst(this.#groups.get(ACTIVE));
  }

  activeOf(member: string): Task[] {
    return this.active().filter((task) => task.assignee === member);
  }

  /** Built on first use, and again after a change to the graph. */
  get queue(): ReadyQueue {
    this.#queue ??= new ReadyQueue(this.#tasks);
    return this.#queue;
  }

  /** Whether any ready task is reserved for this member or, with null, for nobody. */
  hasReady(assignee: string | null): boolean {
    return this.#groups.has(readyFor(assignee));
  }

  /** Ready tasks that are reserved for this member, oldest first. */
  reservedFor(member: string): Task[] {
    return this.#oldestFirst(this.#groups.get(readyFor(member)));
  }

  dependentsOf(id: string): Task[] {
    // Built on first use: most commands never ask, and a dense graph has many edges.
    if (!this.#dependents) {
      this.#dependents = new Index();
      for (const task of this.#tasks.values()) this.#link(undefined, task);
    }
    return this.#oldestFirst(this.#dependents.get(id));
  }

  openPrerequisites(task: Task): string[] {
    return task.depends_on.filter((id) => this.#tasks.has(id));
  }

  evolve(event: TeamEvent): void {
    if (!isTaskEvent(event)) return;
    const before = this.#tasks.get(event.task_id);
    if (event.type === "task.reopened") this.#count(event.task.status, -1);
    if (event.type === "task.deleted" && !before) {
      this.#count(event.was, -1);
      return;
    }
    const task = evolveTask(before, event);
    if (event.type === "task.created") this.lastNumber = Math.max(this.lastNumber, numberOf(task.id));
    this.#count(task.status, 1);
    this.#replace(before, this.#withReadiness(task));
    // A batch creates prerequisites first, so a new task never has dependents yet.
    if (!isOpen(task) || event.type === "task.reopened") this.#recheckDependents(task.id);
  }

  #count(status: Task["status"], change: number): void {
    if (status !== "completed" && status !== "cancelled") return;
    this.finished = { ...this.finished, [status]: this.finished[status] + change };
  }

  #withReadiness(task: Task): Task {
    if (!isWaiting(task)) return task;
    // Later prerequisites tend to finish last, so looking from the end usually stops at once.
    const status = task.depends_on.findLast((id) => this.#tasks.has(id)) === undefined ? "pending" : "blocked";
    return status === task.status ? task : { ...task, status };
  }

  #recheckDependents(id: string): void {
    for (const dependent of this.dependentsOf(id)) {
      const checked = this.#withReadiness(dependent);
      if (checked !== dependent) this.#replace(dependent, { ...checked, updated_by: null });
    }
  }

  #replace(before: Task | undefined, task: Task): void {
    if (!this.#queue?.follow(before, task)) this.#queue = undefined;
    if (before) this.#groups.delete(groupOf(before), before.id);
    if (isOpen(task)) {
      this.#tasks.set(task.id, task);
      this.#groups.add(groupOf(task), task.id);
    } else {
      this.#tasks.delete(task.id);
    }
    this.#link(before, isOpen(task) ? task : undefined);
  }

  #link(before: Task | undefined, after: Task | undefined): void {
    if (!this.#dependents || before?.depends_on === after?.depends_on) return;
    if (before) for (const id of before.depends_on) this.#dependents.delete(id, before.id);
    if (after) for (const id of after.depends_on) this.#dependents.add(id, after.id);
  }

  #oldestFirst(ids: Iterable<string>): Task[] {
    return this.#withIds(ids).sort(byAge);
  }

  #withIds(ids: Iterable<string>): Task[] {
    return [...ids].map((id) => this.#tasks.get(id)).filter((task) => task !== undefined);
  }
}

/** N for `task-N`, else 0. Absurdly long numbers are just names, so they cannot use up the counter. */
export function numberOf(id: string): number {
  return Number(/^task-([1-9]\d{0,11})$/.exec(id)?.[1] ?? 0);
}
