import type { CallToolRequest, CallToolResult, Server, ServerContext } from "@modelcontextprotocol/server";
import type { ProcessLock } from "../../journal/store.ts";
import { LEAD } from "../../team/roster/state.ts";
import { DEFAULT_SETTINGS } from "../../team/settings.ts";
import { toolsFor } from "../../tools/index.ts";
import { findSeat, occupySeat } from "../../tools/seats.ts";
import type { Session } from "../../tools/session.ts";
import { refusalResult } from "../answer.ts";
import { Calls } from "../calls.ts";
import { type Client, clientOf, seatOf } from "../clients.ts";
import type { Audience, Handlers } from "../server.ts";
import { startBackgroundJobs } from "./background.ts";
import type { ReceiptTransport } from "./transport.ts";

const UNSEATED: Audience["me"] = { scope: "operator", planFirst: false };

function offerOf({ settings, me }: Audience): string {
  return `${settings.language} ${me.scope} ${toolsFor(settings, me).map(({ name }) => name)}`;
}

/** The one client of a stdio server: who it is, and what it has been told. */
export class StdioClient implements Handlers {
  readonly #transport: ReceiptTransport;
  readonly #closing: AbortSignal;
  readonly #calls = new Calls();
  #session: Session;
  /** False until a client without a descriptor has a seat. Until then `#session` only serves to reach the team. */
  #isBound: boolean;
  #seat: ProcessLock | undefined;
  #seating: Promise<string> | undefined;
  #hasBackgroundJobs = false;
  #offered: { audience: Audience; offer: string } | undefined;

  constructor(session: Session, transport: ReceiptTransport, closing: AbortSignal) {
    this.#session = session;
    this.#isBound = session.identity.tokenHash !== undefined;
    this.#transport = transport;
    this.#closing = closing;
    transport.onCancelled = (id) => this.#calls.cancel(String(id));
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
    const written = this.#transport.written(id, cancelled);
    let preface = "";
    try {
      if (!this.#seat || this.#seat.lost?.aborted) preface = await this.#sitDown(client);
    } catch (error) {
      return refusalResult(error);
    }
    const result = await this.#calls.answer(this.#session, request, {
      key: String(id),
      written,
      caller: client,
      preface,
    });
    await this.#announceNewTools(server);
    return result;
  }

  async close(): Promise<void> {
    await this.#calls.settled;
    await this.#session.team.close();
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
    if (wasBound) this.#seat = await occupySeat(this.#session, seatOf(client));
    else ({ session: this.#session, held: this.#seat } = await findSeat(this.#session, seatOf(client)));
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
