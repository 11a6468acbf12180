import { type HeldLocks, statusLocks } from "../team/roster/presence.ts";
import type { TeamJournal } from "./team-journal.ts";

/** The locks that show which members are connected, waiting or supervised. */
export async function heldLocks(team: TeamJournal): Promise<HeldLocks> {
  return team.store.held(await team.read(({ state }) => [...state.members.values()].flatMap(statusLocks)));
}
