import { statSync } from "node:fs";
import { Crewline } from "../../../bench/products/crewline.ts";
import { Sandbox } from "../../../bench/sandbox.ts";
import { prose, writesPerSecond } from "../../../bench/workloads.ts";

export const WAL_BOUND = 32 * 1024 * 1024;
const [WAITERS, WRITERS] = [20, 4];

/** The most that the WAL grows to while 20 servers wait, each reading after every commit, and four others write. */
export async function peakWalBytes(writes: number, messageBytes = 200) {
  const sandbox = new Sandbox();
  try {
    const team = await Crewline.open(sandbox, { max_members: 32 });
    const seat = (role: string, length: number) =>
      Promise.all(Array.from({ length }, (_, i) => team.join(`${role}-${i}`)));
    const [waiters, writers] = [await seat("waiter", WAITERS), await seat("writer", WRITERS)];
    const woken = Promise.all(waiters.map(({ server }) => server.call("wait_for_change", { timeout_s: 3600 })));
    let peak = 0;
    const writing = writers.map((writer) => async () => {
      await writer.send("user", prose(messageBytes));
      peak = Math.max(peak, statSync(`${team.journal}-wal`).size);
    });
    const written = writesPerSecond(writing, writes / WRITERS).then(() => team.cli("broadcast", "That is all."));
    const [news] = await Promise.all([woken, written]);
    if (!news.every((text) => text.includes("That is all."))) throw new Error("A waiter did not wait to the end.");
    return peak;
  } finally {
    await sandbox.close();
  }
}
