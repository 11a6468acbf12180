import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command, Sandbox } from "../../../bench/sandbox.ts";
import type { Server, ToolResult } from "../../../bench/server.ts";
import type { Dice } from "./dice.ts";
import type { Call, Fault } from "./history.ts";
import type { Operation } from "./operations.ts";

/** When a fault strikes. `atAnswer` falls between an answer and the record of the mail in it. */
const MOMENTS = { anywhere: 2, atAnswer: 1 };
const KILL_MOMENTS = { ...MOMENTS, beforeCommit: 1, beforeAnswer: 1 };

/** A client with a server process of its own, which it starts again whenever that is killed. */
export class Member {
  readonly name: string;
  readonly calls: Call[] = [];
  readonly #start: () => Promise<Server>;
  readonly #dice: Dice;
  readonly #tripwire: string;
  #server: Server | undefined;
  #lastCallMs = 5;

  constructor(name: string, dice: Dice, sandbox: Sandbox, command: Command) {
    this.name = name;
    this.#dice = dice;
    this.#tripwire = join(sandbox.folder(), "tripwire");
    const NODE_OPTIONS = `--require "${join(import.meta.dirname, "tripwire.cjs")}"`;
    this.#start = () =>
      sandbox.connect({ ...command, env: { ...command.env, NODE_OPTIONS, TRIPWIRE: this.#tripwire } });
  }

  async call({ tool, args }: Operation, fault?: Fault): Promise<Call> {
    this.#server ??= await this.#start();
    const server = this.#server;
    const [moment, share] = [this.#dice.weighted(fault === "kill" ? KILL_MOMENTS : MOMENTS), this.#dice.below(1)];
    if (fault === "kill") writeFileSync(this.#tripwire, moment);
    const started = performance.now();
    const answer = server.request<ToolResult>("tools/call", { name: tool, arguments: args });
    const settled = answer.catch(() => undefined);
    if (fault) {
      await (moment === "anywhere" ? Promise.race([settled, sleep(share * this.#lastCallMs)]) : settled);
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
      rmSync(this.#tripwire);
    } else {
      server.signal("SIGSTOP");
      await sleep(this.#dice.below(300));
      server.signal("SIGCONT");
    }
  }
}
