import { messageOf } from "../../team/refusal.ts";
import { type AgentEvent, type TurnResult, troubleOf } from "./driver.ts";

/** Gives each push a turn of its own, for a program that can take only one prompt at a time. */
export class TurnQueue {
  readonly #emit: (event: AgentEvent) => void;
  readonly #takeTurn: (text: string) => Promise<TurnResult>;
  readonly #waiting: { id: string; text: string }[] = [];
  #unseen: string | undefined;
  #isInTurn = false;

  constructor(emit: (event: AgentEvent) => void, takeTurn: (text: string) => Promise<TurnResult>) {
    this.#emit = emit;
    this.#takeTurn = takeTurn;
  }

  push(id: string, text: string): void {
    this.#waiting.push({ id, text });
    if (!this.#isInTurn) void this.#work();
  }

  /** Call on any sign that the program has taken the prompt. */
  markSeen(pid?: number): void {
    const id = this.#unseen;
    this.#unseen = undefined;
    if (id) this.#emit({ type: "seen", id, ...(pid && { pid }) });
  }

  dropWaiting(): void {
    for (const { id } of this.#waiting.splice(0)) this.#emit({ type: "dropped", id });
  }

  async #work(): Promise<void> {
    this.#isInTurn = true;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      this.#unseen = next.id;
      this.#emit({ type: "turn_started" });
      const result = await this.#takeTurn(next.text).catch(
        (error): TurnResult => ({ outcome: "failed", text: "", trouble: troubleOf(error?.code, messageOf(error)) }),
      );
      this.markSeen();
      this.#emit({ type: "turn_ended", isDurable: result.outcome !== "failed", ...result });
    }
    this.#isInTurn = false;
  }
}
