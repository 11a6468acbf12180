import { logPath } from "../agents/logs.ts";
import { readTranscript } from "../agents/transcript.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { envelope, mailOf, unstoredNotice } from "../team/mail/envelope.ts";
import { isMail, type MailEvent } from "../team/mail/state.ts";
import type { HandOverFacts } from "../team/runs/hand-over-words.ts";
import type { Launched, Renewal } from "../team/runs/state.ts";
import { subject } from "../team/subjects.ts";
import { knownTask, recallTasks } from "../team/tasks/lookup.ts";
import { isActive } from "../team/tasks/task.ts";
import { named } from "../team/tasks/words.ts";
import { excerpt, headOf } from "../team/text.ts";

// The note may follow a conversation that grew too large, so each of its parts is bounded.
const FIRST_MESSAGES = 2;
const LAST_MESSAGES = 6;
const RECENT_EVENTS = 2_000;
const LATER_MESSAGE_BYTES = 4_000;
const STEPS = 20;
const STEP_LABELS = ["says", "runs", "fails"];
const LOG_BYTES = 500_000;
const DIFF_BYTES = 16_000;
const INPUTS_BYTES = 16_000;

/** The messages that the member has read, and that still matter most: its first prompt and the latest. */
async function readMessages(team: TeamJournal, { name, run, mailbox }: Launched): Promise<string[]> {
  const read = async (after: number, limit?: number): Promise<MailEvent[]> =>
    (await team.history(subject.mailbox(name), after, limit))
      .filter(isMail)
      .filter(({ type, seq }) => type === "message.sent" && seq <= mailbox.delivered.after);
  const first = (await read(run.id, 32)).slice(0, FIRST_MESSAGES);
  const since = Math.max(first.at(-1)?.seq ?? run.id, mailbox.delivered.after - RECENT_EVENTS);
  const latest = (await read(since)).slice(-LAST_MESSAGES).map((event) => {
    const content = headOf(event.content, LATER_MESSAGE_BYTES);
    return { ...event, content: content === event.content ? content : `${content}…` };
  });
  return [...first, ...latest].map((event) => envelope(mailOf(event)));
}

/** What a member said and ran since `since`, from its log. The mail that it sent is private, and left out. */
async function recentSteps(team: TeamJournal, name: string, project: string, since = ""): Promise<string[]> {
  const { entries } = await readTranscript(logPath(team, name, project), LOG_BYTES);
  return entries
    .filter(({ time, label }) => time >= since.slice(0, 19) && STEP_LABELS.includes(label))
    .map(({ label, text }) => excerpt(`${label} ${text}`, 300))
    .filter((step) => !/^runs .{0,40}send_message/.test(step))
    .slice(-STEPS);
}

async function editsOf(team: TeamJournal, member: Launched): Promise<string> {
  if (member.run.ssh && !member.run.isolation) return "";
  const { describeEdits } = await import("../worktrees/edits-so-far.ts");
  // Outside git there is no diff, and the rest of the note is still worth having.
  const edits = await describeEdits(team, member).catch(() => "");
  const head = headOf(edits, DIFF_BYTES);
  return head === edits ? edits : `${head}\n…`;
}

/** What a member's new conversation must know of the old one. Its unread mail follows. */
export async function handOverNote(team: TeamJournal, member: Launched, reason: Renewal): Promise<string> {
  const [messages, steps, edits] = await Promise.all([
    readMessages(team, member),
    recentSteps(team, member.name, member.run.project),
    editsOf(team, member),
  ]);
  const note = await team.peek(({ state, words, now }) => {
    const facts: HandOverFacts = { folder: member.run.cwd, tasks: state.board.activeOf(member.name), steps, edits };
    return unstoredNotice("hand-over", words.handOver(reason, facts, messages.length > 0), now);
  });
  return [note, ...messages].join("\n");
}

/** What a member that is handed a task must know of the teammate who had it before, if one did. */
export async function takeOverNote(team: TeamJournal, member: Launched, task: string): Promise<string | undefined> {
  const starts = (await team.history(subject.task(task))).flatMap((event) =>
    (event.type === "task.claimed" || event.type === "task.assigned") && event.status ? event : [],
  );
  const [earlier, current] = starts.slice(-2);
  if (!earlier || current?.assignee !== member.name || earlier.assignee === member.name) return undefined;
  const [steps, edits] = await Promise.all([
    recentSteps(team, earlier.assignee, member.run.project, earlier.time),
    editsOf(team, member),
  ]);
  return team.peek(({ words, now }) =>
    unstoredNotice("hand-over", words.takenOver(task, earlier.assignee, steps, edits), now),
  );
}

/** The notes of a task's prerequisites, which its new holder would otherwise spend a call on. */
export function inputsNote(team: TeamJournal, member: Launched, id: string): Promise<string | undefined> {
  return team.peek((view) => {
    const task = view.state.board.get(id);
    if (task?.assignee !== member.name || !isActive(task) || task.depends_on.length === 0) return undefined;
    recallTasks(view, task.depends_on);
    const notes = task.depends_on
      .map((each) => knownTask(view, each))
      .map((each) => `${named(each)} [${each.status}] ${excerpt(each.note, INPUTS_BYTES / task.depends_on.length)}`);
    return unstoredNotice("task-inputs", view.words.buildsOn(id, notes.join("\n")), view.now);
  });
}
