import * as z from "zod";
import { heldLocks } from "../journal/presence.ts";
import { ensureSupervisor } from "../supervisor/on-demand.ts";
import { Refusal } from "../team/refusal.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { announceCompletion, isComplete, whyStuck } from "../team/stalls/ending.ts";
import { requireSuccess } from "../team/tasks/success.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

/** Nobody must be able to move for this long, since a client may be restarting or a supervisor about to act. */
const STANDSTILL_MS = 5_000;
const LOOK_EVERY_MS = 500;

/** Makes the check for one wait. It answers true on completion, and refuses after a standstill. */
function watchProgress(session: Session): () => Promise<true | undefined> {
  const { team, identity } = session;
  let lookedAt = -Infinity;
  let standstill: { lastActivity: number; since: number } | undefined;
  return async () => {
    if (await session.read(({ state }) => isComplete(state))) return true;
    const now = performance.now();
    // Probing for life after every commit of a busy team would cost more than the commits.
    if (now - lookedAt < LOOK_EVERY_MS) return undefined;
    lookedAt = now;
    if (identity.scope === "operator" && session.mayAct) await ensureSupervisor(team);
    const held = await heldLocks(team);
    const { isOver, reason, lastActivity } = await team.peek(({ state }) => ({
      isOver: isComplete(state, held),
      reason: whyStuck(state, held, identity.name),
      lastActivity: state.stalls.lastActivity,
    }));
    if (!isOver && !reason) standstill = undefined;
    else if (standstill?.lastActivity !== lastActivity) standstill = { lastActivity, since: now };
    if (!standstill || now - standstill.since < STANDSTILL_MS) return undefined;
    if (!isOver) throw new Refusal("STUCK", `The team can make no progress: ${reason}.`, "Step in, then wait again.");
    // A supervisor that died in a turn never writes the event that would have completed the team.
    await team.write(SYSTEM, (draft) => announceCompletion(draft, held));
    return true;
  };
}

/** For people and programs. A model waits with `wait_for_change`. */
export const awaitCompletion = defineTool({
  name: "await_completion",
  description: "Wait until every task is finished, or until the team can make no progress.",
  input: z.strictObject({ timeout_s: z.number().min(0).max(2_000_000).optional() }),
  scope: "member",
  effect: "acts",
  async run({ session, signal }, { timeout_s }) {
    const timeout = timeout_s === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeout_s * 1_000));
    const over = AbortSignal.any([signal ?? [], timeout ?? []].flat());
    const isDone = await session.team.until(watchProgress(session), over);
    const { size, finished } = await session.peek(({ state }) => state.board);
    if (isDone) {
      await session.read(requireSuccess);
      return finished;
    }
    const [code, cause] = timeout?.aborted
      ? (["WAIT_TIMEOUT", `The team did not complete within ${timeout_s} s.`] as const)
      : (["WAIT_ABORTED", "The wait was ended early."] as const);
    throw new Refusal(code, `${cause} Open tasks: ${size}.`, "See crewline status.");
  },
  text: ({ completed, cancelled }) => `The team is done: ${completed} completed, ${cancelled} cancelled.`,
});
