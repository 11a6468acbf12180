import { keepSupervised } from "../runtime/on-demand.ts";
import { messageOf } from "../team/refusal.ts";
import type { Session } from "../tools/session.ts";
import type { Client } from "./clients.ts";

/** Work that a seated stdio server does beside answering calls, until `closing` fires. */
type Companion = (session: Session, client: Client, closing: AbortSignal) => Promise<void>;

const COMPANIONS: readonly Companion[] = [
  async ({ team }, _client, closing) => (await import("../runtime/clock.ts")).keepTime(team, closing),
  async ({ team, identity }, _client, closing) => {
    if (identity.scope === "operator") keepSupervised(team, closing);
  },
  async ({ team, identity }, client, closing) =>
    (await import("../runtime/doorbell.ts")).keepDoorbell(team, identity.name, client, closing),
];

export function startCompanions(session: Session, client: Client, closing: AbortSignal): void {
  for (const companion of COMPANIONS) {
    companion(session, client, closing).catch((error) => closing.aborted || console.error(messageOf(error)));
  }
}
