import { runNotifier, watchNews } from "../supervisor/notifier.ts";
import type { Notification } from "../team/report/news.ts";
import { excerpt } from "../team/text.ts";
import type { Session } from "../tools/session.ts";
import { alongside } from "./alongside.ts";
import { printable } from "./output.ts";

/** OSC 9 is a desktop notification in terminals that have one. The others ignore it, and sound the bell. */
function showInTerminal({ title, body }: Notification): void {
  process.stderr.write(`\u001b]9;${printable(excerpt(`${title}: ${body}`, 300))}\u0007\u0007`);
}

/** Runs a long command. Meanwhile its terminal tells of the person's news, and `notify_command` is run for it. */
export function withNotifications<T>({ team, identity }: Session, command: () => Promise<T>): Promise<T> {
  const notify = (ended: AbortSignal): Promise<unknown> =>
    Promise.allSettled([
      process.stderr.isTTY && watchNews(team, identity.name, showInTerminal, ended),
      identity.scope === "operator" && runNotifier(team, ended),
    ]);
  return alongside(notify, command);
}
