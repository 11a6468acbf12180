import { randomUUID } from "node:crypto";
import type { RunningCli } from "../agents/drivers/driver.ts";
import { readUnread, type UnreadPage } from "../journal/mailbox.ts";
import type { ProcessLock } from "../journal/store.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { envelope, type Mail } from "../team/mail/envelope.ts";
import { markDelivered } from "../team/mail/rules.ts";
import type { Cursor } from "../team/mail/state.ts";
import { lockName } from "../team/roster/presence.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { noteLostConversation } from "../team/runs/hand-over.ts";
import { launchedMember } from "../team/runs/orders.ts";
import type { Launched } from "../team/runs/state.ts";
import { prepareFolder } from "../worktrees/mail.ts";
import { handOverNote, inputsNote, takeOverNote } from "./hand-over-note.ts";

/** Room for a message of the default limit, however much of it needs escaping. A longer one goes in parts. */
const PUSH_BYTES = 400_000;

interface Push {
  id: string;
  to: Cursor;
  senders: string[];
}

/**
 * Pushes a member's mail into its CLI. While any push awaits its receipt, the pusher keeps the mailbox locked, so tool
 * results and waits show none of it again. The cursor moves only on the receipt.
 */
export class MailPusher {
  readonly #team: TeamJournal;
  readonly #member: string;
  #pushes: Push[] = [];
  #lock: ProcessLock | undefined;

  constructor(team: TeamJournal, member: string) {
    this.#team = team;
    this.#member = member;
  }

  get isWaiting(): boolean {
    return this.#pushes.length > 0;
  }

  /** Whether there is mail worth waking for that has not been pushed. */
  hasNews({ mailbox }: Launched): boolean {
    const { after, offset } = this.#pushes.at(-1)?.to ?? mailbox.delivered;
    return mailbox.lastWaking > after || offset > 0;
  }

  /** Resolves to the text pushed, or to undefined if another route has the mail. */
  async push(cli: RunningCli): Promise<string | undefined> {
    const [team, name] = [this.#team, this.#member];
    this.#lock ??= await team.store.tryLock(lockName.mail(name));
    if (!this.#lock) return undefined;
    try {
      let unread: UnreadPage | undefined;
      // Mail that hands over a task must not arrive before the work that the task builds on.
      do unread = await readUnread(team, name, PUSH_BYTES, this.#pushes.at(-1)?.to);
      while ((await this.#isBetweenTurns()) && (await prepareFolder(team, name)));
      if (!unread?.mail.length) return undefined;
      const id = randomUUID();
      const [before, after] = [await this.#handOverNote(cli), await this.#taskNotes(unread.mail)];
      const text = [...before, ...unread.mail.map(envelope), ...after].join("\n");
      const senders = unread.mail.filter(({ type }) => type !== "notice").map(({ from }) => from);
      this.#pushes.push({ id, to: unread.to, senders });
      cli.push(id, text);
      return text;
    } finally {
      await this.#unlockIfDone();
    }
  }

  /** Takes the CLI's receipt, and resolves to who sent the messages in that push. */
  async confirm(id: string): Promise<string[]> {
    const index = this.#pushes.findIndex((push) => push.id === id);
    const push = this.#pushes[index];
    if (!push) return [];
    await this.#team.write(this.#member, (draft) => markDelivered(draft, this.#member, push.to));
    const confirmed = this.#pushes.splice(0, index + 1);
    await this.#unlockIfDone();
    return confirmed.flatMap(({ senders }) => senders);
  }

  /** Leaves a push unread, and with it all that came after. Without an id, every push. */
  async drop(id?: string): Promise<void> {
    const index = id ? this.#pushes.findIndex((push) => push.id === id) : 0;
    if (index >= 0) this.#pushes = this.#pushes.slice(0, index);
    await this.#unlockIfDone();
  }

  async #isBetweenTurns(): Promise<boolean> {
    return !this.isWaiting && !(await this.#team.peek(({ state }) => launchedMember(state, this.#member).run.turn));
  }

  /** The note that opens a turn in a new conversation, if this is one. */
  async #handOverNote({ id }: RunningCli): Promise<string[]> {
    const [team, name] = [this.#team, this.#member];
    const look = (): Promise<Launched> => team.peek(({ state }) => launchedMember(state, name));
    const { run } = await look();
    if (run.turn || this.isWaiting) return [];
    const isLost = run.conversation !== undefined && run.conversation !== id;
    if (isLost) await team.write(SYSTEM, (draft) => noteLostConversation(draft, launchedMember(draft.state, name)));
    const member = await look();
    return member.run.renewal ? [await handOverNote(team, member, member.run.renewal)] : [];
  }

  /** For each task that this mail hands over: what it builds on, and what an earlier holder did. */
  async #taskNotes(mail: readonly Mail[]): Promise<string[]> {
    const tasks = mail.flatMap(({ kind, task_id }) => (kind === "task-assigned" && task_id) || []);
    const member = await this.#team.peek(({ state }) => launchedMember(state, this.#member));
    const notes = await Promise.all(
      tasks.flatMap((task) => [inputsNote(this.#team, member, task), takeOverNote(this.#team, member, task)]),
    );
    return notes.flatMap((note) => note ?? []);
  }

  async #unlockIfDone(): Promise<void> {
    if (this.isWaiting) return;
    await this.#lock?.release();
    this.#lock = undefined;
  }
}
