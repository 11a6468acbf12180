import type { Dice } from "./dice.ts";
import type { Call } from "./history.ts";

export type Operation = Pick<Call, "tool" | "args">;

/** What the members know in common, so that they reach for the same tasks. */
export interface Table {
  members: string[];
  /** Everyone who can be mailed. */
  recipients: string[];
  taskIds: string[];
}

/** A random operation. Whatever it would store carries `label`, which no other operation has. */
export function randomOperation(dice: Dice, table: Table, me: string, label: string): Operation {
  const someone = () => dice.pick(table.recipients.filter((name) => name !== me));
  const someTask = () => dice.pick(table.taskIds.slice(-12)) ?? "none";
  const send = (to: string, content = label) => ({
    tool: "send_message",
    args: { to, content, key: label, quiet: dice.chance(0.2) },
  });
  const update = (args: object) => ({ tool: "update_task", args: { task_id: someTask(), ...args } });
  const operations = {
    send: () => send(someone()),
    sendToTwo: () => send(`${someone()},${someone()}`),
    broadcast: () => send("*"),
    sendInParts: () => send(someone(), `${label} ${"a < b && c; ".repeat(800 + dice.below(1500))}`),
    wait: () => ({ tool: "wait_for_change", args: { timeout_s: 0.1 } }),
    create() {
      const depends_on = table.taskIds.length > 0 && dice.chance(0.4) ? [someTask()] : [];
      return { tool: "create_task", args: { tasks: [{ task_id: `t-${label}`, title: label, depends_on }] } };
    },
    claimNext: () => ({ tool: "claim_task", args: {} }),
    claim: () => ({ tool: "claim_task", args: { task_id: someTask() } }),
    complete: () => ({ tool: "claim_task", args: { status: "completed", note: label, claim_next: dice.chance(0.5) } }),
    edit: () => update({ title: label }),
    release: () => update({ action: "release" }),
    cancel: () => update({ action: "cancel" }),
    // The edit is decided first, so a refused assignee must take it back.
    reassign: () => update({ title: label, assignee: dice.pick([...table.members, "nobody"]) }),
  };
  const mail = { send: 20, sendToTwo: 4, broadcast: 1, sendInParts: 2, wait: 8 };
  const tasks = { create: 8, claimNext: 12, claim: 12, complete: 16, edit: 4, release: 4, cancel: 1 };
  return operations[dice.weighted({ ...mail, ...tasks, reassign: me === "lead" ? 30 : 0 })]();
}
