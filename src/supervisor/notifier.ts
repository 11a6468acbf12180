import { spawn } from "node:child_process";
import { once } from "node:events";
import { PersonView } from "../journal/person-view.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { outsideTeam } from "../journal/variables.ts";
import { pause } from "../system/pause.ts";
import { messageOf } from "../team/refusal.ts";
import { endOfJob, FOLD_MS, isNews, type NewsItem, type Notification, notificationOf } from "../team/report/news.ts";
import { SYSTEM, USER } from "../team/roster/state.ts";
import { subject } from "../team/subjects.ts";

const COMMAND_TIMEOUT_MS = 30_000;

/** Returns a function that gives what has become news to a person since it was last called. */
function newsReader(team: TeamJournal, name: string): () => Promise<NewsItem[]> {
  const view = new PersonView(team, name);
  let known = new Set<string>();
  return async () => {
    const items = [...(await view.look()).needs, ...(await team.peek(({ state }) => endOfJob(state)))].filter(isNews);
    const fresh = items.filter(({ id }) => !known.has(id));
    known = new Set(items.map(({ id }) => id));
    return fresh;
  };
}

/** Runs `step` every few seconds, which folds a burst into one notification, and a last time when `signal` fires. */
async function repeat(step: () => Promise<void>, signal: AbortSignal): Promise<void> {
  let complaint = "";
  for (let isOn = true; isOn; ) {
    isOn = await pause(FOLD_MS, signal, { ref: false });
    await step().catch((error) => {
      if (!signal.aborted && messageOf(error) !== complaint) console.error(messageOf(error));
      complaint = messageOf(error);
    });
  }
}

/** Calls `show` with whatever becomes news to the member from now until `signal` fires. */
export async function watchNews(
  team: TeamJournal,
  name: string,
  show: (news: Notification) => void,
  signal: AbortSignal,
): Promise<void> {
  const readNews = newsReader(team, name);
  await readNews();
  await repeat(async () => {
    const items = signal.aborted ? [] : await readNews();
    if (items.length > 0) show(notificationOf(team.name, items));
  }, signal);
}

/** Takes those of the items that no process has notified of yet. */
function claim(team: TeamJournal, items: NewsItem[]): Promise<NewsItem[]> {
  return team.write(SYSTEM, (draft) => {
    draft.recall(items.map(({ id }) => subject.notified(id)));
    const untold = items.filter(({ id }) => draft.history(subject.notified(id)).length === 0);
    if (untold.length > 0) draft.emit({ type: "person.notified", items: untold.map(({ id }) => id) });
    return untold;
  });
}

async function runCommand(command: string, notification: Notification): Promise<void> {
  // Agents' text goes in as data on stdin, and the command gets no way to act in the team.
  const child = spawn(command, {
    shell: true,
    env: outsideTeam(process.env),
    stdio: ["pipe", "ignore", "inherit"],
    timeout: COMMAND_TIMEOUT_MS,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  await once(child, "spawn");
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(notification)}\n`);
  const [code, killedBy] = await once(child, "exit");
  if (code !== 0) throw new Error(`notify_command ${killedBy ? `was killed by ${killedBy}` : `exited with ${code}`}.`);
}

/** Runs `notify_command` for the person's news until `signal` fires. Of all the processes that do, one tells each item. */
export function runNotifier(team: TeamJournal, signal: AbortSignal): Promise<void> {
  const readNews = newsReader(team, USER);
  return repeat(async () => {
    const command = await team.read(({ state }) => state.settings.notify_command);
    const fresh = command ? await readNews() : [];
    const items = fresh.length > 0 ? await claim(team, fresh) : [];
    if (items.length > 0) await runCommand(command, notificationOf(team.name, items));
  }, signal);
}
