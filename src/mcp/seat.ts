import type { ProcessLock } from "../journal/store.ts";
import { ancestors } from "../process/ancestors.ts";
import { lockName } from "../team/roster/presence.ts";
import { everySeatTaken, seatCandidates, takeSeat } from "../team/roster/seats.ts";
import type { Seat } from "../team/roster/state.ts";
import { Session } from "../tools/session.ts";
import type { Client } from "./clients.ts";

/** A launcher such as npx may stand between the client and this server. */
function clientPid(): number {
  for (const { pid, words } of ancestors())
    if (!/^(npm exec|\S*sh -c|\S*node \S*npx) .*\bmcp\b/.test(words)) return pid;
  return process.ppid;
}

function seatOf(client: Client): Seat {
  // Codex runs every terminal's server under one daemon, so only the thread tells them apart.
  const session = typeof client.meta.sessionId === "string" ? client.meta.sessionId.slice(0, 64) : clientPid();
  return { client: client.name, session: String(session) };
}

/** Finds a client without a descriptor a seat of its own. The seat is a hold, so it ends with this process. */
export async function findSeat(
  { team, cwd }: Session,
  client: Client,
): Promise<{ session: Session; held: ProcessLock }> {
  const seat = seatOf(client);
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
export async function occupySeat(session: Session, client: Client): Promise<ProcessLock | undefined> {
  const held = await session.team.store.tryLock(lockName.seat(session.identity.name));
  if (!held) return undefined;
  try {
    const isNew = await session.peek((_view, me) => !me.seat && !me.run);
    if (isNew)
      await session.write((draft, me) => draft.emit({ type: "member.seated", member: me.name, ...seatOf(client) }));
    return held;
  } catch (error) {
    await held.release();
    throw error;
  }
}
