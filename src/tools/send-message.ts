import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { messageId } from "../team/mail/envelope.ts";
import { recipientsOf, sendMessage as send } from "../team/mail/rules.ts";
import { text } from "../team/parse.ts";
import { findMember } from "../team/roster/lookup.ts";
import { type HeldLocks, wakeLock } from "../team/roster/presence.ts";
import type { Member } from "../team/roster/state.ts";
import { whyNotWoken } from "../team/runs/status.ts";
import type { TeamState } from "../team/state.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

export interface Recipient {
  name: string;
  woken: boolean;
  /** Why not. */
  reason?: string;
}

function recipient(state: TeamState, sender: Member, name: string, held: HeldLocks, quiet: boolean): Recipient {
  const member = findMember(state, name);
  const isHeld = held.has(wakeLock(member));
  const unheard = isHeld ? undefined : member.human ? "it is in their inbox" : "sees it on its next call";
  const reason = quiet ? "quiet" : member.run ? whyNotWoken(state, member.run, isHeld, sender) : unheard;
  return { name, woken: reason === undefined, reason };
}

/** Asked before the commit: afterwards a waiter has already woken and stopped listening. */
async function whoListens(session: Session, to: string): Promise<HeldLocks> {
  const locksOf = ({ state }: { state: TeamState }): string[] =>
    recipientsOf(state, session.identity.name, to).map((name) => wakeLock(findMember(state, name)));
  // This process's state nearly always has the names. If a fresh read lacks them too, the write refuses with the cause.
  const locks = await session.team.peek(locksOf).catch(() => session.team.read(locksOf).catch(() => []));
  return session.team.store.held(locks);
}

export const sendMessage = defineTool({
  name: "send_message",
  description:
    'Mail Crewline teammates. to: a name, names with commas, or "*". quiet: do not wake them. key: makes a retry safe.',
  input: z.strictObject({
    to: text(4_096),
    content: z.string().regex(/\S/, "it is blank"),
    quiet: z.boolean().optional(),
    key: text(LIMITS.key).optional(),
  }),
  scope: "member",
  effect: "adds",
  async run({ session }, args) {
    const held = await whoListens(session, args.to);
    return session.write((draft, me) => {
      const { message, repeated } = send(draft, args);
      const recipients = message.to.map((name) => recipient(draft.state, me, name, held, message.quiet ?? false));
      return { message_id: messageId(message.seq), recipients, repeated };
    });
  },
  text({ message_id, recipients, repeated }) {
    if (repeated) return `Already sent as ${message_id}.`;
    const fates = recipients.map(({ name, reason }) => `${name} (${reason ? `not woken: ${reason}` : "woken"})`);
    return `Sent ${message_id} to ${fates.join(", ")}.`;
  },
});
