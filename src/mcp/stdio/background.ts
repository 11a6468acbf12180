import { keepSupervised } from "../../supervisor/on-demand.ts";
import { messageOf } from "../../team/refusal.ts";
import type { Session } from "../../tools/session.ts";
import type { Client } from "../clients.ts";

/** Work that a seated stdio server does beside answering calls, until `closing` fires. */
type BackgroundJob = (session: Session, client: Client, closing: AbortSignal) => Promise<void>;

const BACKGROUND_JOBS: readonly BackgroundJob[] = [
  async ({ team }, _client, closing) => (await import("../../supervisor/timers.ts")).runTimers(team, closing),
  async ({ team, identity }, _client, closing) => {
    if (identity.scope === "operator") keepSupervised(team, closing);
  },
  async ({ team, identity }, _client, closing) => {
    if (identity.scope === "operator") await (await import("../../supervisor/notifier.ts")).runNotifier(team, closing);
  },
  async (session, client, closing) =>
    (await import("../terminal-waker.ts")).wakeTerminalOnMail(session, client, closing),
];

export function startBackgroundJobs(session: Session, client: Client, closing: AbortSignal): void {
  for (const job of BACKGROUND_JOBS) {
    job(session, client, closing).catch((error) => closing.aborted || console.error(messageOf(error)));
  }
}
