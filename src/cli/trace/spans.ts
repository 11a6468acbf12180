import type { TeamEvent } from "../../team/events.ts";
import { isTaskEvent, type TaskEvent } from "../../team/tasks/task.ts";

type Attributes = Record<string, string | number>;

export interface Span {
  /** The event that began it, with its kind: unique in the team, and the same in every export. */
  key: string;
  parent?: Span;
  name: string;
  start: string;
  end?: string;
  attributes: Attributes;
  marks: { name: string; time: string; attributes: Attributes }[];
  error?: string;
}

const USAGE_ATTRIBUTES = {
  input_tokens: "gen_ai.usage.input_tokens",
  output_tokens: "gen_ai.usage.output_tokens",
  cost_usd: "crewline.cost_usd",
} as const;

/** Folds a team's events into spans: the team, its members with their turns, and its tasks. No mail is in them. */
export class Spans {
  readonly #teamName: string;
  /** By `team`, `member NAME`, `turn NAME` or `task ID`. */
  readonly #open = new Map<string, Span>();
  #ended: Span[] = [];
  #time = "";

  constructor(teamName: string) {
    this.#teamName = teamName;
  }

  add(event: TeamEvent): void {
    this.#time = event.time;
    const team = this.#begin(event, "team", undefined, { "crewline.team": this.#teamName });
    if ("usage" in event && event.usage) addUsage(team, event.usage);
    if (isTaskEvent(event)) this.#addToTask(event, team);
    if (event.type === "team.idle" || event.type === "team.completed") this.#mark(team, event);
    if (!("member" in event) || !/^(member|run|turn)\./.test(event.type)) return;

    const member = this.#begin(event, `member ${event.member}`, team, { "gen_ai.agent.name": event.member });
    const turn = `turn ${event.member}`;
    switch (event.type) {
      case "run.requested":
        member.attributes["crewline.cli"] = event.launch.cli;
        if (event.launch.model) member.attributes["gen_ai.request.model"] = event.launch.model;
        break;
      case "turn.started":
        this.#end(turn);
        this.#begin(event, turn, member, {
          "gen_ai.agent.name": event.member,
          "gen_ai.operation.name": "invoke_agent",
        });
        break;
      case "turn.ended":
        for (const span of [this.#open.get(turn), member]) if (span) addUsage(span, event.usage);
        this.#end(turn);
        break;
      case "run.failed":
        member.error = event.error;
        this.#end(turn, event.error);
        break;
      case "run.stopped":
        this.#end(turn);
        break;
      case "member.left":
        this.#end(turn);
        this.#end(`member ${event.member}`);
        break;
    }
  }

  /** Ends what is still open at the time of the last event. */
  endAll(): void {
    for (const slot of [...this.#open.keys()]) this.#end(slot);
  }

  /** The spans that have ended since the last call. */
  take(): Span[] {
    const ended = this.#ended;
    this.#ended = [];
    return ended;
  }

  #addToTask(event: TaskEvent, team: Span): void {
    const slot = `task ${event.task_id}`;
    if (event.type === "task.deleted" && !this.#open.has(slot)) return;
    const task = this.#begin(event, slot, team, { "crewline.task.id": event.task_id });
    if ("title" in event) task.attributes["crewline.task.title"] = event.title;
    if ("assignee" in event && event.assignee) task.attributes["crewline.task.assignee"] = event.assignee;
    this.#mark(task, event);
    if (event.type !== "task.completed" && event.type !== "task.cancelled" && event.type !== "task.deleted") return;
    task.attributes["crewline.task.status"] = event.type.slice("task.".length);
    this.#end(slot);
  }

  #begin(event: TeamEvent, slot: string, parent: Span | undefined, attributes: Attributes): Span {
    const name = parent ? slot : `team ${this.#teamName}`;
    const span = this.#open.get(slot) ?? {
      key: `${event.seq} ${slot}`,
      parent,
      name,
      start: event.time,
      attributes,
      marks: [],
    };
    this.#open.set(slot, span);
    return span;
  }

  #mark(span: Span, { type, time, actor }: TeamEvent): void {
    span.marks.push({ name: type, time, attributes: { "crewline.actor": actor } });
  }

  #end(slot: string, error?: string): void {
    const span = this.#open.get(slot);
    if (!span) return;
    this.#open.delete(slot);
    this.#ended.push({ ...span, end: this.#time, error: error ?? span.error });
  }
}

function addUsage({ attributes }: Span, usage: Record<keyof typeof USAGE_ATTRIBUTES, number>): void {
  for (const [field, name] of Object.entries(USAGE_ATTRIBUTES)) {
    attributes[name] = Number(attributes[name] ?? 0) + usage[field as keyof typeof USAGE_ATTRIBUTES];
  }
}
