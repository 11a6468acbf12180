import { Delivery } from "../journal/mailbox.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { unstartedTasks } from "../team/landing/lookup.ts";
import { findMember } from "../team/roster/lookup.ts";

// This is on the path of every claim and delivery, so git's side loads only when there is something for it to do.

/** Readies a member's folder for any task that it has just begun. Returns whether there was one. */
export async function prepareFolder(team: TeamJournal, name: string, cwd: string): Promise<boolean> {
  const isBehind = await team.peek(({ state }) => unstartedTasks(state, findMember(state, name)).length > 0);
  if (isBehind) await (await import("./start-work.ts")).startWork(team, name, cwd);
  return isBehind;
}

/** `Delivery.take`, except that mail which hands over a task is never shown before the task's base is in place. */
export async function takeMail(
  team: TeamJournal,
  name: string,
  bytes: number,
  cwd = ".",
): Promise<Delivery | undefined> {
  for (;;) {
    const delivery = await Delivery.take(team, name, bytes);
    let isReady = false;
    try {
      isReady = !delivery || !(await prepareFolder(team, name, cwd));
    } finally {
      // Taken again, it also has what catching up had to say.
      if (!isReady) await delivery?.drop();
    }
    if (isReady) return delivery;
  }
}
