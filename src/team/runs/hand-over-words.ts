import type { Task } from "../tasks/task.ts";
import type { Renewal } from "./state.ts";

export interface HandOverFacts {
  folder: string;
  tasks: readonly Task[];
  steps: readonly string[];
  edits: string;
}

const WHY: Record<Renewal, string> = {
  limit: "Another CLI did this work until it reached its usage limit.",
  login: "Another CLI did this work until it lost its login.",
  context: "Your earlier conversation ran out of context.",
  lost: "Your earlier conversation could not be resumed.",
  moved: "The project was moved or copied. Paths into its old folder are no longer yours to use.",
  respawned: "An earlier teammate of your name failed, and you keep its tasks.",
};

/** Joins the parts that are not empty. */
export const sections = (...parts: (string | false)[]): string => parts.filter(Boolean).join("\n");

const taskText = ({ id, status, title, content, write_scopes, plan, feedback }: Task): string =>
  sections(
    `You hold ${id} (${status}), and need not claim it again: ${title}`,
    content,
    write_scopes.length > 0 && `Write scopes: ${write_scopes.join(", ")}`,
    plan && `Plan: ${plan}`,
    feedback && `Feedback: ${feedback}`,
  );

export const handOverWords = {
  handOver: (reason: Renewal, { folder, tasks, steps, edits }: HandOverFacts, hasMail: boolean): string =>
    sections(
      `${WHY[reason]} Carry on from here, in ${folder}. Do not start again.`,
      ...tasks.map(taskText),
      steps.length > 0 && `The last steps, oldest first:\n${steps.join("\n")}`,
      edits && `Edits that are in the folder already:\n${edits}`,
      hasMail && "The first and the latest messages that were read come next, for background. New mail follows them.",
    ),
  takenOver: (task: string, from: string, steps: readonly string[], edits: string): string =>
    sections(
      `${from} worked on ${task} before you. Carry on from there, and do not start again.`,
      steps.length > 0 && `Its last steps, oldest first:\n${steps.join("\n")}`,
      edits && `Edits that are in your folder already:\n${edits}`,
    ),
  usageLimit: (cli: string, until: string, hasFallback: boolean): string =>
    `${cli} is at its usage limit until ${until}. ` +
    (hasFallback ? "Its work goes on under another CLI." : "Its teammates go on by themselves then, and not before."),
  handedOver: (member: string, from: string, to: string): string =>
    `${member} now runs on ${to} in place of ${from}. It keeps its tasks and its edits.`,
  contextRenewed: (member: string): string =>
    `${member}'s context was full. It goes on in a new conversation, with a hand-over note.`,
  fallbackFailed: (member: string, cli: string, error: string): string =>
    `${member} cannot go on under ${cli}: ${error}`,
  personLeft: "The person has left this conversation. Carry on with your task, in the light of what they said.",
  conversationLost: (member: string): string =>
    `${member}'s conversation could not be resumed. It goes on in a new one, with a hand-over note.`,
  folderIsTheOriginals: (folder: string): string =>
    `This team is a copy, and the original's teammate may still work in ${folder}.`,
  mailSkipped: (member: string, id: string): string =>
    `The earlier ${member} left mail unread, up to ${id}. The new one is not shown it: send again what still applies.`,
};
