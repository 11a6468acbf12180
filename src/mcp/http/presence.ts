import type { ProcessLock } from "../../journal/store.ts";
import { occupySeat } from "../../tools/seats.ts";
import type { Session } from "../../tools/session.ts";

/** A client that keeps no stream open gives no sign of life while its model works. */
const SILENCE_MS = 60_000;
/** A client that keeps a stream open has gone once that has been closed for this long. */
const RECONNECT_MS = 3_000;
const SEAT_RETRY_MS = 5_000;

/** Keeps an HTTP member's seat, which is what shows it as online, for as long as there is evidence of its client. */
export class Presence {
  /** Resolves once the member has been shown as online, by this server or another. */
  readonly seated: Promise<void>;
  readonly #session: Session;
  readonly #onEnd: () => void;
  readonly #retry: NodeJS.Timeout;
  #seat: Promise<ProcessLock | undefined> = Promise.resolve(undefined);
  #open = 0;
  #lingerMs = SILENCE_MS;
  #linger: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(session: Session, onEnd: () => void) {
    this.#session = session;
    this.#onEnd = onEnd;
    this.seated = this.#takeSeat();
    // Another server may have had the seat and let it go, or the store may have taken it away.
    this.#retry = setInterval(() => this.#takeSeat(), SEAT_RETRY_MS);
  }

  /** How many requests and streams the member has open here. */
  get open(): number {
    return this.#open;
  }

  async during(exchange: Promise<unknown>): Promise<void> {
    clearTimeout(this.#linger);
    this.#open++;
    await exchange;
    this.#open--;
    this.#endWhenSilent();
  }

  /** For a client that has opened a stream or said goodbye: with nothing open, it soon counts as gone. */
  expectGoodbye(): void {
    this.#lingerMs = Math.min(this.#lingerMs, RECONNECT_MS);
  }

  /** Ends as soon as nothing is open. */
  dismiss(): void {
    this.#lingerMs = 0;
    this.#endWhenSilent();
  }

  async end(): Promise<void> {
    this.#isOver = true;
    clearInterval(this.#retry);
    clearTimeout(this.#linger);
    await (await this.#seat)?.release();
  }

  #endWhenSilent(): void {
    clearTimeout(this.#linger);
    if (this.#open === 0 && !this.#isOver) this.#linger = setTimeout(this.#onEnd, this.#lingerMs);
  }

  async #takeSeat(): Promise<void> {
    this.#seat = this.#seat.then((seat) => {
      if (this.#isOver || (seat && !seat.lost?.aborted)) return seat;
      // Trouble with the journal is reported by the member's next call.
      return occupySeat(this.#session, { client: "http", session: String(process.pid) }).catch(() => undefined);
    });
    await this.#seat;
  }
}
