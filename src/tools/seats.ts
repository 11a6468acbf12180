import type { ProcessLock } from "../journal/store.ts";
import { TeamJournal } from "../journal/team-journal.ts";
import { Refusal } from "../team/refusal.ts";
import { lockName } from "../team/roster/presence.ts";
import { leave } from "../team/roster/rules.ts";
import { everySeatTaken, requireNoTask, seatCandidates, takeSeat } from "../team/roster/seats.ts";
import { LEAD, type Seat } from "../team/roster/state.ts";
import { Session } from "./session.ts";

/** Finds a client without a descriptor a seat of its own. The seat is a lock, so it ends with this process. */
export async function findSeat({ team, cwd }: Session, seat: Seat): Promise<{ session: Session; held: ProcessLock }> {
  for (const name of await team.read(({ state }) => seatCandidates(state, seat))) {
    const held = await team.store.tryLock(lockName.seat(name));
    if (!held) continue;
    try {
      const member = await team.write(name, (draft) => takeSeat(draft, name, seat));
      if (member) return { session: new Session(team, { name, scope: member.scope }, cwd), held };
    } catch (error) {
      await held.release();
      throw error;
    }
    await held.release();
  }
  throw everySeatTaken();
}

/** Shows a descriptor's member as connected. Undefined while another server with that descriptor already does. */
export async function occupySeat(session: Session, seat: Seat): Promise<ProcessLock | undefined> {
  const held = await session.tryLock(lockName.seat);
  if (!held) return undefined;
  try {
    const isNew = await session.peek((_view, me) => !me.seat && !me.run);
    if (isNew) await session.write((draft, me) => draft.emit({ type: "member.seated", member: me.name, ...seat }));
    return held;
  } catch (error) {
    await held.release();
    throw error;
  }
}

/** Moves a seated teammate to the lead's seat of the team `name`. A new team starts with the old one's settings. */
export async function takeLead(
  from: Session,
  name: string,
  seat: Seat,
): Promise<{ session: Session; held: ProcessLock }> {
  await from.read(({ state }, me) => requireNoTask(state, me));
  const team = name === from.team.name ? from.team : await TeamJournal.open(from.team.journal, name, from.team.name);
  const session = new Session(team, { name: LEAD, scope: "operator" }, from.cwd);
  let held: ProcessLock | undefined;
  try {
    held = await session.tryLock(lockName.seat);
    if (!held) throw new Refusal("SEAT_TAKEN", `Team ${name} has a lead.`, "Choose another name.");
    await team.write(LEAD, (draft) => takeSeat(draft, LEAD, seat));
    await from.write((draft, me) => leave(draft, me.name));
    return { session, held };
  } catch (error) {
    await held?.release();
    if (team !== from.team) await team.close();
    throw error;
  }
}
