import { setTimeout as sleep } from "node:timers/promises";
import type { Server, ToolResult } from "../../../bench/server.ts";
import type { Dice } from "./dice.ts";
import type { Call, Fault } from "./history.ts";
import type { Operation } from "./operations.ts";

/** A client with a server process of its own, which it starts again whenever that is killed. */
export class Member {
  readonly name: string;
  readonly calls: Call[] = [];
  readonly #start: () => Promise<Server>;
  readonly #dice: Dice;
  #server: Server | undefined;
  #lastCallMs = 5;

  constructor(name: string, dice: Dice, start: () => Promise<Server>) {
    this.name = name;
    this.#dice = dice;
    this.#start = start;
  }

  async call({ tool, args }: Operation, fault?: Fault): Promise<Call> {
    this.#server ??= await this.#start();
    const server = this.#server;
    const started = performance.now();
    const answer = server.request<ToolResult>("tools/call", { name: tool, arguments: args });
    const settled = answer.catch(() => undefined);
    if (fault) {
      // Either somewhere in the call's work, or in the gap between its answer and the record of the mail in that.
      const [isAtAnswer, share] = [this.#dice.chance(0.3), this.#dice.below(1)];
      await (isAtAnswer ? settled : Promise.race([settled, sleep(share * this.#lastCallMs)]));
      await this.#inflict(fault, server);
    }
    // A server that dies unasked fails the round.
    const result = fault === "cancel" ? undefined : await (fault === "kill" ? settled : answer);
    if (!fault) this.#lastCallMs = performance.now() - started;
    const outcome = result ? (result.isError ? "refused" : "done") : "unknown";
    const call: Call = { member: this.name, tool, args, fault, outcome, text: result?.content[0].text ?? "" };
    this.calls.push(call);
    return call;
  }

  async #inflict(fault: Fault, server: Server) {
    if (fault === "cancel") {
      server.cancel();
    } else if (fault === "kill") {
      this.#server = undefined;
      await server.stop("SIGKILL");
    } else {
      server.signal("SIGSTOP");
      await sleep(this.#dice.below(300));
      server.signal("SIGCONT");
    }
  }
}
