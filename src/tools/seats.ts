import type { ProcessLock } from "../journal/store.ts";
import { lockName } from "../team/roster/presence.ts";
import { everySeatTaken, seatCandidates, takeSeat } from "../team/roster/seats.ts";
import type { Seat } from "../team/roster/state.ts";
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
  const held = await session.hold(lockName.seat);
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
