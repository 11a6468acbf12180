import { defuse } from "../team/mail/envelope.ts";
import { Refusal } from "../team/refusal.ts";

/** Control characters other than tab and line feed, and those that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text that can neither drive a terminal nor, for an agent that reads the output, pose as an envelope. */
export function printable(text: string): string {
  return defuse(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, escapeCharacter);
}

/** Resolves once the text has left this process, which is the evidence that mail needs. */
export function write(text: string): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
}

export async function print(text: string): Promise<void> {
  if (text) await write(`${printable(text)}\n`);
}

/** Progress goes to standard error, which leaves standard output to the result. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function jsonLine(data: unknown): string {
  return `${JSON.stringify(data).replace(UNPRINTABLE, escapeCharacter)}\n`;
}

/** Prints the data under `--json`, and otherwise the text. */
export async function show(
  json: boolean | undefined,
  data: unknown,
  text: () => string | Promise<string>,
): Promise<void> {
  await (json ? write(jsonLine(data)) : print(await text()));
}

/** A refusal is a message; anything else is a bug, and keeps its stack. */
export function exitWith(error: unknown): never {
  console.error(error instanceof Refusal ? printable(error.message) : error);
  process.exit(1);
}
