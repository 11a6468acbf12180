import type { CallToolRequest, CallToolResult, Server, ServerContext } from "@modelcontextprotocol/server";
import type { ProcessLock } from "../../journal/store.ts";
import { LEAD } from "../../team/roster/state.ts";
import { DEFAULT_SETTINGS } from "../../team/settings.ts";
import { toolsFor } from "../../tools/index.ts";
import type { Session } from "../../tools/session.ts";
import { waitForChange } from "../../tools/wait-for-change.ts";
import { answer, refusalResult } from "../answer.ts";
import { type Client, clientOf, defaultWaitSeconds } from "../clients.ts";
import { findSeat, occupySeat } from "../seat.ts";
import type { Audience, Handlers } from "../server.ts";
import { startBackgroundJobs } from "./background.ts";
import type { ReceiptTransport } from "./receipts.ts";

const UNSEATED: Audience["me"] = { scope: "operator", planFirst: false };

function offerOf({ settings, me }: Audience): string {
  return `${settings.language} ${me.scope} ${toolsFor(settings, me).map(({ name }) => name)}`;
}

/** The one client of a stdio server: who it is, and what it has been told. */
export class StdioClient implements Handlers {
  readonly #transport: ReceiptTransport;
  readonly #closing: AbortSignal;
  #session: Session;
  /** False until a client without a descriptor has a seat. Until then `#session` only serves to reach the team. */
  #isBound: boolean;
  #seat: ProcessLock | undefined;
  #seating: Promise<string> | undefined;
  #hasBackgroundJobs = false;
  #offered: { audience: Audience; offer: string } | undefined;
  #wait: AbortController | undefined;

  constructor(session: Session, transport: ReceiptTransport, closing: AbortSignal) {
    this.#session = session;
    this.#isBound = session.identity.tokenHash !== undefined;
    this.#transport = transport;
    this.#closing = closing;
  }

  async audience(): Promise<Audience> {
    const audience = this.#isBound
      ? await this.#session.read(({ state }, me) => ({ settings: state.settings, me }))
      : // A journal that cannot be read is reported on the first call, where the model can tell the person.
        {
          settings: await this.#session.read(({ state }) => state.settings).catch(() => DEFAULT_SETTINGS),
          me: UNSEATED,
        };
    this.#offered = { audience, offer: offerOf(audience) };
    return audience;
  }

  async call(request: CallToolRequest["params"], context: ServerContext, server: Server): Promise<CallToolResult> {
    const { id, signal: cancelled } = context.mcpReq;
    const client = clientOf(server, context);
    const signal = request.name === waitForChange.name ? this.#beginWait(cancelled) : cancelled;
    let preface = "";
    try {
      await this.#transport.settled;
      if (!this.#seat || this.#seat.lost?.aborted) preface = await this.#sitDown(client);
    } catch (error) {
      return refusalResult(error);
    }
    const options = { signal, preface, caller: client, defaultWaitSeconds: defaultWaitSeconds(client) };
    const { result, delivery } = await answer(this.#session, request, options);
    if (delivery) this.#transport.carry(id, delivery, cancelled);
    await this.#announceNewTools(server);
    return result;
  }

  /** A new wait ends the last: some clients abandon a call without saying so, and that one would swallow mail. */
  #beginWait(cancelled: AbortSignal): AbortSignal {
    this.#wait?.abort(null);
    const wait = new AbortController();
    this.#wait = wait;
    if (cancelled.aborted) wait.abort(null);
    cancelled.addEventListener("abort", () => wait.abort(null));
    return wait.signal;
  }

  /** Resolves to what the client must be told about its seat. Calls that arrive together share one attempt. */
  #sitDown(client: Client): Promise<string> {
    this.#seating ??= this.#takeSeat(client).finally(() => {
      this.#seating = undefined;
    });
    return this.#seating;
  }

  async #takeSeat(client: Client): Promise<string> {
    const wasBound = this.#isBound;
    if (wasBound) this.#seat = await occupySeat(this.#session, client);
    else ({ session: this.#session, held: this.#seat } = await findSeat(this.#session, client));
    this.#isBound = true;
    if (this.#seat && !this.#hasBackgroundJobs) {
      this.#hasBackgroundJobs = true;
      startBackgroundJobs(this.#session, client, this.#closing);
    }
    if (wasBound) return "";
    return this.#session.peek(({ words }, me) =>
      me.name === LEAD ? words.seatedAsLead : words.seatedAsTeammate(me.name),
    );
  }

  async #announceNewTools(server: Server): Promise<void> {
    const before = this.#offered;
    const now = await this.#session.peek(({ state }, me) => ({ settings: state.settings, me })).catch(() => undefined);
    if (!before || !now) return;
    const { settings, me } = before.audience;
    if (now.settings === settings && now.me.scope === me.scope && now.me.planFirst === me.planFirst) return;
    this.#offered = { audience: now, offer: offerOf(now) };
    if (this.#offered.offer !== before.offer) await server.sendToolListChanged().catch(() => {});
  }
}
