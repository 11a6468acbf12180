import type { CallToolRequest, CallToolResult, Server, ServerContext } from "@modelcontextprotocol/server";
import type { ProcessLock } from "../../journal/store.ts";
import { LEAD } from "../../team/roster/state.ts";
import { DEFAULT_SETTINGS } from "../../team/settings.ts";
import { toolsFor } from "../../tools/index.ts";
import { findSeat, occupySeat, takeLead } from "../../tools/seats.ts";
import type { Session } from "../../tools/session.ts";
import { refusalResult } from "../answer.ts";
import { Calls, type Exchange } from "../calls.ts";
import { type Client, clientOf, seatOf } from "../clients.ts";
import type { Audience, Handlers } from "../server.ts";
import { startBackgroundJobs } from "./background.ts";
import type { ReceiptTransport } from "./transport.ts";

/** A client may keep the first list that it gets, so one with no seat yet is offered what any seat may need. */
const UNSEATED: Audience["me"] = { name: "", scope: "operator", planFirst: false, seat: { client: "", session: "" } };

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
  #hasIdentity: boolean;
  #seat: ProcessLock | undefined;
  #seating: Promise<string> | undefined;
  /** Ends the background jobs of the present seat. */
  #jobs: AbortController | undefined;
  /** Fires if the team in which a client without a descriptor took its seat is finished, and the seat with it. */
  #seatGone: AbortSignal | undefined;
  #offered: { audience: Audience; offer: string } | undefined;

  constructor(session: Session, transport: ReceiptTransport, closing: AbortSignal) {
    this.#session = session;
    this.#hasIdentity = session.identity.tokenHash !== undefined;
    this.#transport = transport;
    this.#closing = closing;
    closing.addEventListener("abort", () => this.#jobs?.abort());
    transport.onCancelled = (id) => this.#calls.cancel(String(id));
  }

  async audience(): Promise<Audience> {
    if (this.#seatGone) await this.#session.team.read(() => {});
    const audience =
      this.#hasIdentity && !this.#seatGone?.aborted
        ? await this.#session.read(({ state }, me) => ({ settings: state.settings, me }))
        : // A journal that cannot be read is reported on the first call, where the model can tell the person.
          {
            settings: await this.#session.team.read(({ state }) => state.settings).catch(() => DEFAULT_SETTINGS),
            me: UNSEATED,
          };
    this.#offered = { audience, offer: offerOf(audience) };
    return audience;
  }

  async call(request: CallToolRequest["params"], context: ServerContext, server: Server): Promise<CallToolResult> {
    const { id, signal: cancelled } = context.mcpReq;
    const client = clientOf(server, context);
    const written = this.#transport.written(id, cancelled);
    const exchange = { key: String(id), written, caller: client };
    let result = await this.#answer(request, exchange);
    // This call was the first to learn that the job is finished. A refusal stores nothing, so it can be made again.
    if (result.isError && this.#seatGone?.aborted) result = await this.#answer(request, exchange);
    await this.#announceNewTools(server);
    return result;
  }

  async close(): Promise<void> {
    await this.#calls.settled;
    await this.#session.team.close();
  }

  async #answer(request: CallToolRequest["params"], exchange: Exchange): Promise<CallToolResult> {
    const isSeated = this.#seat && !this.#seat.lost?.aborted && !this.#seatGone?.aborted;
    try {
      const preface = isSeated ? "" : await this.#ensureSeat(exchange.caller);
      return await this.#calls.answer(this.#session, request, { ...exchange, preface });
    } catch (error) {
      return refusalResult(error);
    }
  }

  /** Resolves to what the client must be told about its seat. Calls that arrive together share one attempt. */
  #ensureSeat(client: Client): Promise<string> {
    this.#seating ??= this.#takeSeat(client).finally(() => {
      this.#seating = undefined;
    });
    return this.#seating;
  }

  async #takeSeat(client: Client): Promise<string> {
    if (this.#hasIdentity && !this.#seatGone?.aborted) {
      this.#seat = await occupySeat(this.#session, seatOf(client));
      if (this.#seat && !this.#jobs) this.#startJobs(client);
      return "";
    }
    await this.#seat?.release();
    this.#moveTo(await findSeat(this.#session, seatOf(client)), client);
    return this.#session.peek(({ words }, me) =>
      me.name === LEAD ? words.seatedAsLead : words.seatedAsTeammate(me.name),
    );
  }

  #moveTo({ session, held }: { session: Session; held: ProcessLock }, client: Client): void {
    this.#session = session;
    this.#seat = held;
    this.#hasIdentity = true;
    this.#seatGone = session.team.rewound;
    this.#startJobs(client);
    session.leadTeam = async (name) => {
      const taken = await takeLead(session, name, seatOf(client));
      const left = this.#seat;
      this.#calls.stopWaitsBefore(Infinity);
      this.#moveTo(taken, client);
      await left?.release();
      if (taken.session.team !== session.team) await session.team.close();
    };
  }

  #startJobs(client: Client): void {
    this.#jobs?.abort();
    this.#jobs = new AbortController();
    if (!this.#closing.aborted) startBackgroundJobs(this.#session, client, this.#jobs.signal);
  }

  async #announceNewTools(server: Server): Promise<void> {
    const before = this.#offered;
    const now = await this.#session.peek(({ state }, me) => ({ settings: state.settings, me })).catch(() => undefined);
    if (!before || !now) return;
    const { settings, me } = before.audience;
    if (
      now.settings === settings &&
      now.me.name === me.name &&
      now.me.scope === me.scope &&
      now.me.planFirst === me.planFirst
    )
      return;
    this.#offered = { audience: now, offer: offerOf(now) };
    if (this.#offered.offer !== before.offer) await server.sendToolListChanged().catch(() => {});
  }
}
