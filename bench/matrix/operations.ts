import type { Shape } from "../products/seed.ts";
import { prose } from "../workloads.ts";

/** One request, as a tool call and as the command that does the same. */
export interface Request {
  /** The lead by default. */
  by?: "alice";
  tool: string;
  args: Record<string, unknown>;
  cli?: string[];
}

export interface Operation extends Request {
  /** What the job itself grows with. In every other direction, its cost should stay flat. */
  grows?: (keyof Shape)[];
  /** Untimed steps that let it be repeated. */
  before?: Request;
  after?: Request;
}

export type Operations = Record<string, () => Operation>;

/** Every operation, for a team of this shape. Reading comes first, while the mail is still as it was seeded. */
export function operationsOn({ tasks, messageBytes }: Shape, firstUnread: number): Operations {
  const [first, last, content, since] = ["task-1", `task-${tasks}`, prose(messageBytes), `msg-${firstUnread}`];
  const readAgain = { by: "alice", tool: "wait_for_change", args: { since } } as const;
  const claim = { tool: "claim_task", args: {} };
  const act = (task_id: string, action: string): Request => ({ tool: "update_task", args: { task_id, action } });
  let count = 0;
  return {
    "read the backlog": () => ({
      ...readAgain,
      cli: ["wait", "--since", since],
      grows: ["unread", "messageBytes"],
      after: readAgain,
    }),
    "list tasks": () => ({
      tool: "view_task",
      args: {},
      cli: ["task", "list"],
      grows: ["tasks", "prerequisites", "finishedTasks"],
    }),
    "list claimable": () => ({
      tool: "view_task",
      args: { action: "claimable" },
      cli: ["task", "claimable"],
      grows: ["tasks"],
    }),
    "get a task": () => ({
      tool: "view_task",
      args: { action: "get", task_id: last },
      cli: ["task", "get", last],
      grows: ["prerequisites"],
    }),
    "list members": () => ({ tool: "list_members", args: {}, cli: ["members"], grows: ["members"] }),
    "read the inbox": () => ({ tool: "read_inbox", args: {}, cli: ["inbox"], grows: ["tasks"] }),
    create() {
      const task_id = `extra-${++count}`;
      return {
        tool: "create_task",
        args: { tasks: [{ task_id, title: "One more", depends_on: [last] }] },
        cli: ["task", "create", "One more", "--id", task_id, "--depends-on", last],
        after: act(task_id, "delete"),
      };
    },
    edit() {
      const title = `Title ${++count}`;
      return { tool: "update_task", args: { task_id: last, title }, cli: ["task", "update", last, "--title", title] };
    },
    // The check for a cycle may have to walk the whole graph.
    "add a prerequisite": () => ({
      tool: "update_task",
      args: { task_id: last, depends_on: [`task-${tasks - 1}`] },
      cli: ["task", "update", last, "--depends-on", `task-${tasks - 1}`],
      grows: ["tasks", "prerequisites"],
      before: { tool: "update_task", args: { task_id: last, depends_on: [first] } },
    }),
    claim: () => ({ ...claim, cli: ["task", "claim"], after: act(first, "release") }),
    complete: () => ({
      tool: "claim_task",
      args: { status: "completed" },
      cli: ["task", "complete"],
      grows: ["prerequisites"],
      before: claim,
      after: act(first, "reopen"),
    }),
    send: () => ({
      tool: "send_message",
      args: { to: "alice", content },
      cli: ["send", "alice", content],
      grows: ["messageBytes"],
    }),
    broadcast: () => ({
      tool: "send_message",
      args: { to: "*", content },
      cli: ["broadcast", content],
      grows: ["members", "messageBytes"],
    }),
    "receive a message": () => ({
      tool: "wait_for_change",
      args: { timeout_s: 30 },
      cli: ["wait"],
      before: { by: "alice", tool: "send_message", args: { to: "lead", content: "Done." } },
    }),
  };
}
