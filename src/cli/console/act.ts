import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { parseArgsStringToArgv } from "string-argv";
import { crewlineCommand } from "../../installation.ts";
import { Refusal } from "../../team/refusal.ts";
import { presentMember, presentMembers, requirePerson } from "../../team/roster/lookup.ts";
import { didYouMean, quote } from "../../team/text.ts";
import { sendMessage } from "../../tools/send-message.ts";
import { Session } from "../../tools/session.ts";
import { callTool } from "../../tools/tool.ts";
import { slashCommands } from "./complete.ts";
import { route } from "./route.ts";
import type { Screen } from "./screen.ts";

/** The person may speak for any other person in the team, but never for an agent. */
function speakingAs(session: Session, name: string): Promise<Session> {
  return session.read(({ state }, me) => {
    const speaker = presentMember(state, name);
    if (speaker.name === me.name) return session;
    requirePerson(me, "speak as someone else");
    if (speaker.human) return new Session(session.team, { name: speaker.name, scope: speaker.scope }, session.cwd);
    throw new Refusal("INVALID_TARGET", `${name} is not a person.`, `To mail it, type @${name}.`);
  });
}

export async function sendLine(session: Session, screen: Screen, line: string): Promise<void> {
  const members = await session.read(({ state }) => presentMembers(state).map(({ name }) => name));
  const { speaker, messages } = route(line, members);
  const sender = speaker ? await speakingAs(session, speaker) : session;
  for (const message of messages) {
    const sent = await callTool(sender, sendMessage, message);
    if (sent.recipients.some(({ woken }) => !woken)) screen.add({ text: sendMessage.text(sent), tone: "quiet" });
  }
}

function helpText(program: Command): string {
  return [
    "TEXT mails the lead, @name TEXT a member, @all TEXT everyone; $name TEXT speaks as a person in the team.",
    `Commands: ${slashCommands(program)
      .map((command) => `/${command.name()}`)
      .join(" ")} /quit`,
    "/help COMMAND explains one. Ctrl-C ends a running command. PgUp and PgDn scroll; ↑ and ↓ recall lines.",
  ].join("\n");
}

/** A slash command is the CLI itself, run with this console's identity, so the two cannot differ. */
export async function runSlashCommand(
  program: Command,
  session: Session,
  screen: Screen,
  line: string,
  signal: AbortSignal,
): Promise<void> {
  const words = parseArgsStringToArgv(line.slice(1));
  const [name = "help"] = words;
  if (name === "help" && words.length <= 1) return screen.add({ text: helpText(program) });
  const names = [...slashCommands(program).map((command) => command.name()), "help"];
  if (!names.includes(name)) {
    const nextStep = `${didYouMean(name, names)}Type /help, or start with "# " to send it as text.`;
    throw new Refusal("INVALID_ARGUMENT", `There is no command ${quote(`/${name}`)}.`, nextStep);
  }
  screen.add({ text: line, tone: "quiet" });
  const { command, args } = crewlineCommand(...words);
  const env = { ...process.env, CREWLINE_TEAM: session.team.name };
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "pipe"], signal });
  createInterface(child.stdout).on("line", (text) => screen.add({ text }));
  createInterface(child.stderr).on("line", (text) => screen.add({ text, tone: "error" }));
  await once(child, "close");
}
