import type { AgentEvent } from "../agents/drivers/driver.ts";
import type { Meter } from "../agents/meter.ts";
import type { Draft } from "../team/draft.ts";
import { finishLaunch, noteAnswer, noteTrouble } from "../team/runs/lifecycle.ts";
import { ofRun } from "../team/runs/orders.ts";
import { addUsage, type Launched, NO_USAGE, type Trouble } from "../team/runs/state.ts";
import { tokensOf } from "../team/runs/status.ts";
import { endTurn, type TurnEnd } from "../team/runs/turns.ts";
import { Detector, type Warning } from "../team/stalls/detector.ts";
import { warn } from "../team/stalls/warnings.ts";
import { excerpt } from "../team/text.ts";
import type { MailPusher } from "./mail-pusher.ts";

/** Runs a rule about the member, provided that the process is still this supervisor's to speak for. */
export type WriteAbout = <T>(rule: (draft: Draft, member: Launched) => T) => Promise<T | undefined>;

/** A retry or two is routine, and not worth a turn of the lead's. */
const STALLS_TOLERATED = 2;

/** Puts what a member's CLI reports into the journal and the member's log. */
export class TurnRecorder {
  /** What the end of this turn counts as, if the CLI says that it was interrupted. */
  interruption: "interrupted" | "cut" = "interrupted";
  isInTurn = false;
  readonly #write: WriteAbout;
  readonly #pusher: MailPusher;
  readonly #meter: Meter;
  readonly #log: (label: string, text?: string) => void;
  readonly #detector = new Detector();
  #senders: string[] = [];
  #stalls = 0;
  #hasAnswered = false;
  /** Taken from the meter, and kept until it is stored. */
  #usage = NO_USAGE;

  constructor(write: WriteAbout, pusher: MailPusher, meter: Meter, log: (label: string, text?: string) => void) {
    this.#write = write;
    this.#pusher = pusher;
    this.#meter = meter;
    this.#log = log;
  }

  async record(event: AgentEvent, conversation: string | undefined): Promise<void> {
    switch (event.type) {
      case "turn_started":
        await this.#write((draft, member) => draft.emit({ type: "turn.started", ...ofRun(member), conversation }));
        this.isInTurn = true;
        return;
      case "seen":
        if (event.pid) await this.#showProcess(event.pid);
        this.#senders.push(...(await this.#pusher.confirm(event.id)));
        return;
      case "dropped":
        return this.#pusher.drop(event.id);
      case "output":
        return this.#log("says", event.text);
      case "tool_started":
        this.#log("runs", event.title);
        await this.#recover();
        return this.#show(event.title);
      case "tool_ended":
        this.#log(event.failed ? "fails" : "gets", event.result);
        return this.#warn(this.#detector.called({ ...event, signature: event.title }, performance.now()));
      case "usage":
        if (tokensOf(event.usage) > 0) await this.#recover();
        return;
      case "stalled":
        return this.#stall(event.trouble);
      case "turn_ended":
        await this.end({ ...event, outcome: event.outcome === "interrupted" ? this.interruption : event.outcome });
        // A lost login or a rate limit has had its one notice.
        return this.#warn(this.#detector.turnEnded(event.trouble?.kind === "error", performance.now()));
    }
  }

  /** Ends the turn, if one is under way. */
  async end(end: Omit<TurnEnd, "usage" | "senders">): Promise<void> {
    if (!this.isInTurn) return;
    this.#usage = addUsage(this.#usage, this.#meter.take());
    const counts = { usage: this.#usage, contextTokens: this.#meter.contextTokens };
    await this.#write((draft, member) => endTurn(draft, member, { ...end, ...counts, senders: this.#senders }));
    this.#log(`turn ${end.outcome}`, end.trouble?.detail);
    this.isInTurn = false;
    this.interruption = "interrupted";
    this.#usage = NO_USAGE;
    this.#hasAnswered = false;
    this.#senders = [];
    this.#stalls = 0;
  }

  async #show(title: string): Promise<void> {
    const activity = excerpt(title.slice(0, 1_000));
    const context_tokens = this.#meter.contextTokens;
    await this.#write((draft, member) => {
      if (member.run.turn) draft.emit({ type: "turn.activity", ...ofRun(member), activity, context_tokens });
    });
  }

  async #showProcess(pid: number): Promise<void> {
    await this.#write((draft, member) => finishLaunch(draft, member, { pid, cwd: member.run.cwd }));
  }

  async #warn(warning: Warning | undefined): Promise<void> {
    if (warning) await this.#write((draft, { name }) => warn(draft, name, warning));
  }

  async #stall(trouble: Trouble): Promise<void> {
    this.#log("retries", trouble.detail);
    await this.#show(`retrying: ${trouble.detail}`);
    this.#stalls += 1;
    if (this.#stalls !== STALLS_TOLERATED + 1 || trouble.kind === "error") return;
    await this.#write((draft, member) => noteTrouble(draft, member, trouble));
  }

  /** The model has answered, so any trouble is over. */
  async #recover(): Promise<void> {
    if (this.#stalls > 0 || !this.#hasAnswered) {
      await this.#write(noteAnswer);
    }
    this.#hasAnswered = true;
    this.#stalls = 0;
  }
}
