// This is on the path of every claim and delivery, so git's side loads only when there is something for it to do.
import { Delivery } from "../journal/mailbox.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { folderDue } from "../team/landing/lookup.ts";
import { findMember } from "../team/roster/lookup.ts";

/**
 * Readies a member's folder for the task that it has been given, or clears out one that it has lost. Resolves to what
 * the member must be told, or to undefined if there was nothing to do. Call it only between turns or in the member's
 * own call: an agent whose files change in mid-edit writes the old text back.
 */
export async function prepareFolder(team: TeamJournal, name: string, isMailed = true): Promise<string[] | undefined> {
  if (!(await team.peek(({ state }) => folderDue(state, findMember(state, name))))) return undefined;
  return (await import("./landing/folder.ts")).readyFolder(team, name, isMailed);
}

/** `Delivery.take`, except that mail which hands over a task is never shown before the folder is ready for it. */
export async function takeMail(team: TeamJournal, name: string, bytes: number): Promise<Delivery | undefined> {
  for (;;) {
    const delivery = await Delivery.take(team, name, bytes);
    let isReady = false;
    try {
      isReady = !delivery || !(await prepareFolder(team, name));
    } finally {
      // Taken again, it also has what preparing the folder had to say.
      if (!isReady) await delivery?.drop();
    }
    if (isReady) return delivery;
  }
}
