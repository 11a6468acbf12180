import type { EventOf, TeamEvent } from "../events.ts";
import { addUsage, NO_USAGE, type Usage } from "../runs/state.ts";
import { isTaskEvent, type TaskEvent } from "../tasks/task.ts";

/** What one task has taken. */
export interface TaskCost {
  /** From each start to the next end or release, so reviews and landing count. */
  ms: number;
  /** How often it was handed in for review. */
  rounds: number;
  usage: Usage;
}

interface Account extends TaskCost {
  /** Set while it is under way. */
  since?: number;
}

/** A launched member's turn under way, and how long it has spent on each task. */
interface Turn {
  last: number;
  readonly spent: Map<string, number>;
}

function share({ input_tokens, output_tokens, cost_usd }: Usage, part: number): Usage {
  return { input_tokens: input_tokens * part, output_tokens: output_tokens * part, cost_usd: cost_usd * part };
}

/**
 * The time and cost of every task, as a fold of the whole journal. A CLI reports usage by the turn, and a turn may
 * serve several tasks, so its usage is shared among them by the time that each had.
 */
export class Ledger {
  seq = 0;
  /** Kinds of CLI that have used tokens and reported no cost. */
  readonly unpriced = new Set<string>();
  /** Members that the person was attached to, where the CLI's files did not say what that used. */
  readonly unmetered = new Set<string>();
  /** Tasks that have had a commit on the team branch. */
  readonly landed = new Set<string>();
  readonly #accounts = new Map<string, Account>();
  /** Who has each task that is under way. */
  readonly #holders = new Map<string, string>();
  readonly #turns = new Map<string, Turn>();
  /** The CLI of each launched member and each workflow step. */
  readonly #clis = new Map<string, string>();
  #first: number | undefined;
  #last = 0;
  /** The tasks' time, without the stretches that are still under way. */
  #ended = 0;

  record(event: TeamEvent): void {
    this.seq = event.seq;
    if (isTaskEvent(event)) this.#recordTask(event, Date.parse(event.time));
    else if (event.type === "change.landed") this.landed.add(event.task_id);
    else if (event.type === "run.requested") this.#clis.set(event.member, event.launch.cli);
    else if (event.type === "run.renewed" && event.to) this.#clis.set(event.member, event.to.cli);
    else if (event.type === "step.started" && event.cli) this.#clis.set(event.step, event.cli);
    else if (event.type === "step.finished") this.#notePrice(event.step, event.usage);
    else if (event.type === "turn.started") this.#beginTurn(event);
    else if (event.type === "turn.ended" || event.type === "run.detached") this.#endTurn(event);
  }

  /** Undefined for a task that was never started. */
  costOf(id: string, now: number): TaskCost | undefined {
    const account = this.#accounts.get(id);
    if (!account) return undefined;
    const { ms, since, rounds, usage } = account;
    const [input_tokens, output_tokens] = [Math.round(usage.input_tokens), Math.round(usage.output_tokens)];
    return { ms: ms + now - (since ?? now), rounds, usage: { ...usage, input_tokens, output_tokens } };
  }

  /** From the first start of a task to the last end, or to `now` while any is under way. */
  elapsed(now: number): number {
    return this.#first === undefined ? 0 : (this.#holders.size > 0 ? now : this.#last) - this.#first;
  }

  /** The sum of all tasks' times. */
  taskTime(now: number): number {
    const underWay = [...this.#holders.keys()].map((id) => now - (this.#accounts.get(id)?.since ?? now));
    return underWay.reduce((sum, ms) => sum + ms, this.#ended);
  }

  #recordTask(event: TaskEvent, time: number): void {
    const { task_id: id } = event;
    const account = this.#accounts.get(id);
    const holder = this.#holders.get(id);
    if (holder) this.#countTime(holder, time);
    if ((event.type === "task.claimed" || event.type === "task.assigned") && event.status) {
      this.#countTime(event.assignee, time);
      this.#holders.set(id, event.assignee);
      this.#accounts.set(id, { ms: 0, rounds: 0, usage: NO_USAGE, ...account, since: account?.since ?? time });
      this.#first ??= time;
    } else if (account && event.type === "task.submitted") account.rounds++;
    else if (event.type === "task.voted") this.#countTime(event.vote.reviewer, time, [id]);
    else if (account && holder && /^task\.(completed|cancelled|deleted|released)$/.test(event.type)) {
      const ms = time - (account.since ?? time);
      this.#accounts.set(id, { ...account, ms: account.ms + ms, since: undefined });
      this.#ended += ms;
      this.#holders.delete(id);
      this.#last = time;
    }
  }

  /** Gives the member's time since its last step to `tasks`, by default those that it holds. */
  #countTime(member: string, time: number, tasks = this.#heldBy(member)): void {
    const turn = this.#turns.get(member);
    if (!turn) return;
    // Even an instant counts for something, or a quick turn's usage would belong to no task.
    const each = Math.max(time - turn.last, 1) / tasks.length;
    for (const id of tasks) turn.spent.set(id, (turn.spent.get(id) ?? 0) + each);
    turn.last = time;
  }

  #heldBy(member: string): string[] {
    return [...this.#holders].flatMap(([id, holder]) => (holder === member ? id : []));
  }

  #beginTurn({ member, time }: { member: string; time: string }): void {
    this.#turns.set(member, { last: Date.parse(time), spent: new Map() });
  }

  #endTurn(event: EventOf<"turn.ended" | "run.detached">): void {
    const { member, time, usage = NO_USAGE } = event;
    if (!event.usage) this.unmetered.add(member);
    this.#notePrice(member, usage);
    this.#countTime(member, Date.parse(time));
    const spent = [...(this.#turns.get(member)?.spent ?? [])];
    const whole = spent.reduce((sum, [, ms]) => sum + ms, 0);
    for (const [id, ms] of spent) {
      const account = this.#accounts.get(id);
      if (account) account.usage = addUsage(account.usage, share(usage, ms / whole));
    }
    // The person may attach before the next turn begins. What they spend is shared out from here.
    this.#beginTurn(event);
  }

  #notePrice(user: string, usage: Usage): void {
    const cli = this.#clis.get(user);
    if (cli && usage.input_tokens + usage.output_tokens > 0 && usage.cost_usd === 0) this.unpriced.add(cli);
  }
}
