import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { crewlineCommand } from "../../installation.ts";
import { endProcessTree, type ProcessTree } from "../../runtime/process-tree.ts";

const GRACE_MS = 1_000;

type Order = ProcessTree & { isOver?: boolean };

/** Outlives a run that is killed, to end its workers. It learns of the death from its stdin, which then closes. */
export class Guard {
  #process: Promise<ChildProcess> | undefined;

  /** Call before the tree's first process starts. */
  watch(tree: ProcessTree): Promise<void> {
    return this.#send(tree);
  }

  forget(tree: ProcessTree): Promise<void> {
    return this.#send({ ...tree, isOver: true });
  }

  async #send(order: Order): Promise<void> {
    this.#process ??= start();
    const { stdin } = await this.#process;
    await new Promise((resolve) => stdin?.write(`${JSON.stringify(order)}\n`, resolve));
  }
}

async function start(): Promise<ChildProcess> {
  const { command, args } = crewlineCommand("guard");
  // In a session of its own, so that a signal to the run's whole group does not reach it.
  const child = spawn(command, args, { detached: true, stdio: ["pipe", "ignore", "ignore"], windowsHide: true });
  child.stdin.on("error", () => {});
  child.unref();
  await once(child, "spawn");
  return child;
}

/** The guard's own side. */
export async function keepGuard(): Promise<void> {
  const trees = new Map<string, ProcessTree>();
  for await (const line of createInterface(process.stdin)) {
    const order = JSON.parse(line) as Order;
    if (order.isOver) trees.delete(order.mark);
    else trees.set(order.mark, order);
  }
  await Promise.all([...trees.values()].map((tree) => endProcessTree(tree, GRACE_MS)));
}
