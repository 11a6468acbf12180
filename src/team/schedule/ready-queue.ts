import { isOpen, type Task } from "../tasks/task.ts";
import { compareRanks, type Rank, rankAlone, rankTasks } from "./ranks.ts";

/** A scope that this many tasks name gets a group of its own. */
const CROWD = 16;

class SortedTasks {
  readonly items: Task[] = [];
  readonly #compare: (a: Task, b: Task) => number;

  constructor(compare: (a: Task, b: Task) => number) {
    this.#compare = compare;
  }

  add(task: Task): void {
    this.items.splice(this.#placeOf(task), 0, task);
  }

  delete(task: Task): void {
    this.items.splice(this.#placeOf(task), 1);
  }

  #placeOf(task: Task): number {
    let [low, high] = [0, this.items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#compare(this.items[middle] ?? task, task) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Ready tasks that have these fields in common, so that one look can rule them all out. */
export interface Group {
  readonly assignee: string | null;
  readonly cli?: string;
  readonly scope?: string;
  readonly tasks: SortedTasks;
}

const RANKED_FIELDS = ["depends_on", "write_scopes", "priority", "estimate"] as const;

/** The ready tasks, most urgent first. It follows claims and completions without ranking the board again. */
export class ReadyQueue {
  readonly #ranks: Map<string, Rank>;
  readonly #groups = new Map<string, Group>();
  readonly #byAge = new SortedTasks((a, b) => a.created_seq - b.created_seq);
  readonly #writers = new Map<string, number>();

  constructor(tasks: ReadonlyMap<string, Task>) {
    this.#ranks = rankTasks(tasks);
    for (const { write_scopes } of tasks.values()) {
      for (const scope of write_scopes) this.#writers.set(scope, (this.#writers.get(scope) ?? 0) + 1);
    }
    for (const task of tasks.values()) if (task.status === "pending") this.#add(task);
  }

  rankOf(task: Task): Rank {
    return this.#ranks.get(task.id) ?? rankAlone(task);
  }

  /** Negative if `a` goes first. No two tasks are equal. */
  compare = (a: Task, b: Task): number => compareRanks(this.rankOf(a), this.rankOf(b)) || a.created_seq - b.created_seq;

  groups(): Iterable<Group> {
    return this.#groups.values();
  }

  oldestFirst(): readonly Task[] {
    return this.#byAge.items;
  }

  /** Takes in a change to one task. Returns false if ranks may have changed, and a new queue is needed. */
  follow(before: Task | undefined, after: Task): boolean {
    if (this.#changesRanks(before, after)) return false;
    if (before?.status === "pending") this.#delete(before);
    if (!before) this.#ranks.set(after.id, rankAlone(after));
    if (!isOpen(after)) this.#ranks.delete(after.id);
    if (after.status === "pending") this.#add(after);
    return true;
  }

  #changesRanks(before: Task | undefined, after: Task): boolean {
    // Only a reopened task enters the board after its first revision, and others may wait for that one.
    if (!before) return after.revision > 1 || after.status === "blocked" || after.write_scopes.length > 0;
    if (!isOpen(after)) return this.rankOf(before).after.some((id) => this.#ranks.has(id));
    return RANKED_FIELDS.some((field) => before[field] !== after[field]);
  }

  #groupOf({ assignee, cli, write_scopes }: Task): [key: string, group: Group] {
    const scope = write_scopes.find((each) => (this.#writers.get(each) ?? 0) >= CROWD);
    const key = [assignee, cli, scope].join("\n");
    return [key, this.#groups.get(key) ?? { assignee, cli, scope, tasks: new SortedTasks(this.compare) }];
  }

  #add(task: Task): void {
    const [key, group] = this.#groupOf(task);
    group.tasks.add(task);
    this.#groups.set(key, group);
    this.#byAge.add(task);
  }

  #delete(task: Task): void {
    const [key, { tasks }] = this.#groupOf(task);
    tasks.delete(task);
    if (tasks.items.length === 0) this.#groups.delete(key);
    this.#byAge.delete(task);
  }
}
