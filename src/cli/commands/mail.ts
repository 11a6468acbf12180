import { type Command, Option } from "commander";
import { type Mail, mailOf, toTheSecond } from "../../team/mail/envelope.ts";
import { isMail } from "../../team/mail/state.ts";
import { lockName } from "../../team/roster/presence.ts";
import { fallsToPerson } from "../../team/schedule/news.ts";
import { subject } from "../../team/subjects.ts";
import { inbox } from "../../tools/inbox.ts";
import { sendMessage } from "../../tools/send-message.ts";
import { Call, callTool } from "../../tools/tool.ts";
import { waitForChange } from "../../tools/wait-for-change.ts";
import { alongside } from "../alongside.ts";
import { addCommand, type Context, inTeam, interruption, showTool } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { jsonLine, print, printable, show, write } from "../output.ts";

/** The body is indented, so that it cannot pose as another message's heading. */
function mailText({ message_id, time, from, type, kind, part, content }: Mail): string {
  const label = [type !== "direct" && (kind ?? type), part && `characters ${part}`].filter(Boolean).join(", ");
  return `${message_id}  ${toTheSecond(time)}  from ${from}${label && ` (${label})`}\n${content.replace(/^/gm, "  ")}`;
}

/** Mail is delivered only once it is printed. If printing fails, it stays unread. */
async function deliver(call: Call, output: () => Promise<void>): Promise<void> {
  try {
    await output();
  } catch (error) {
    await call.delivery?.drop();
    throw error;
  }
  await call.delivery?.confirm();
}

async function showInbox({ session, json }: Context): Promise<void> {
  const call = new Call(session);
  const data = await call.run(inbox, {});
  await deliver(call, () => show(json, data, () => data.messages.map(mailText).join("\n") || inbox.text(data)));
}

async function watchInbox({ session, json }: Context): Promise<void> {
  const signal = interruption();
  await session.tryLock(lockName.listening);
  while (!signal.aborted) {
    const call = new Call(session, { signal });
    const { messages } = await call.run(inbox, { wait: true });
    await deliver(call, () =>
      json ? write(messages.map(jsonLine).join("")) : print(messages.map(mailText).join("\n")),
    );
  }
}

async function wait({ session, json, options }: Context): Promise<void> {
  const call = new Call(session, { signal: interruption() });
  const news = await call.run(waitForChange, { timeout_s: options.timeout, since: options.since });
  const text = (): string => [...news.messages.map(mailText), waitForChange.text(news)].filter(Boolean).join("\n");
  await deliver(call, () => show(json, news, text));
}

/** Prints what is meant for a lead that the team lacks, until `signal` fires. The mail stays unread. */
async function relayLeadMail({ session }: Context, signal: AbortSignal): Promise<void> {
  const { team, identity } = session;
  let after = await session.read((_view, me) => me.mailbox.delivered.after);
  async function printNew(): Promise<undefined> {
    if ((await session.read((_view, me) => me.mailbox.last)) <= after) return;
    const mail = (await team.history(subject.mailbox(identity.name), after)).filter(isMail);
    after = mail.at(-1)?.seq ?? after;
    const due = await session.peek(({ state }) => mail.filter((event) => fallsToPerson(state, event)));
    for (const event of due) console.error(printable(mailText(mailOf(event))));
  }
  await team.until(printNew, signal);
  await printNew();
}

async function waitUntilCompleted(context: Context): Promise<void> {
  const { session, json, options } = context;
  const { awaitCompletion } = await import("../../tools/await-completion.ts");
  const finished = await alongside(
    (ended) => relayLeadMail(context, ended),
    () => callTool(session, awaitCompletion, { timeout_s: options.timeout }, { signal: interruption() }),
  );
  await show(json, finished, () => awaitCompletion.text(finished));
}

/** A command that waits also runs the team's timers, since there may be no other process to do that. */
async function withTimers(context: Context, run: (context: Context) => Promise<void>): Promise<void> {
  const { runTimers } = await import("../../supervisor/timers.ts");
  await alongside(
    (ended) => runTimers(context.session.team, ended),
    () => run(context),
  );
}

async function send(context: Context, to: string, text: string): Promise<void> {
  await showTool(context, sendMessage, { to, content: await textOrStdin(text), ...context.options });
}

function withMailOptions(command: Command): Command {
  return command
    .option("--quiet", "do not wake anyone")
    .option("--key <key>", "a retry with this key stores nothing new");
}

export function addCommands(program: Command): void {
  withMailOptions(
    addCommand(program, "send <to> <text>", "Mail one member, or several with commas; - reads stdin", [
      'crewline send lead "The staging database is back"',
      "git diff | crewline send alice,bob -",
    ]),
  ).action(inTeam(send));

  withMailOptions(
    addCommand(program, "broadcast <text>", "Mail the lead and every teammate", [
      'crewline broadcast --quiet "main has moved"',
    ]),
  ).action(inTeam((context, text: string) => send(context, "*", text)));

  addCommand(program, "inbox", "Print your unread mail", ["crewline inbox", "crewline inbox --watch --json"])
    .option("--watch", "keep printing mail as it arrives; with --json, a line each")
    .action(inTeam((context) => (context.options.watch ? withTimers(context, watchInbox) : showInbox(context))));

  addCommand(program, "wait", "Wait for mail or for a task that you could claim", [
    "crewline wait --timeout 600",
    "crewline wait --until completed",
  ])
    .addOption(
      new Option("--until <event>", "wait for the whole team instead; exit 1 if it can make no progress")
        .choices(["completed"])
        .conflicts("since"),
    )
    .option("--timeout <seconds>", "give up after this long (default: 50, or never with --until)")
    .option("--since <message>", "read again from this message id")
    .action(inTeam((context) => withTimers(context, context.options.until ? waitUntilCompleted : wait)));
}
