import type { Command } from "commander";
import type * as z from "zod";
import { Refusal } from "../team/refusal.ts";
import { splitList } from "../team/text.ts";
import { openSession, type Session } from "../tools/session.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import { show } from "./output.ts";

export interface GlobalOptions {
  json?: boolean;
  team?: string;
}

/** What a team command works with. */
export interface Context {
  session: Session;
  json: boolean;
  /** The command's own options, under the names that tools use: `--plan-first` is `plan_first`. */
  options: Record<string, unknown>;
  /** For a tool that must clean up when the command is interrupted. */
  signal?: AbortSignal;
  defaultWaitSeconds?: number;
}

/** Each command's examples, for its help and for the reference. */
export const EXAMPLES = new WeakMap<Command, readonly string[]>();

export function addCommand(parent: Command, usage: string, description: string, examples: readonly string[]): Command {
  const command = parent.command(usage).description(description);
  EXAMPLES.set(command, examples);
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

/** For an option that takes names with commas and may be repeated. */
export function list(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...splitList(value)];
}

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Makes the action of a command that works on the team. `run` gets the command's arguments after the context. */
export function inTeam<Args extends unknown[]>(
  run: (context: Context, ...args: Args) => Promise<void>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    const { json = false, team } = this.optsWithGlobals<GlobalOptions>();
    const options = Object.fromEntries(
      Object.entries(this.opts()).map(([name, value]) => [name.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`), value]),
    );
    const session = await openSession({ team });
    try {
      await run({ session, json, options }, ...(this.processedArgs as Args));
    } catch (error) {
      if (error instanceof Refusal && error.code === "TEAM_USER_REQUIRED") {
        error.message += `\nIn the person's own terminal: crewline ${process.argv.slice(2).map(shellWord).join(" ")}`;
      }
      throw error;
    } finally {
      await session.team.close();
    }
  };
}

/** Runs a tool and prints its text, or under `--json` its data, which `shape` may narrow. */
export async function showTool<Input extends z.ZodObject, Data>(
  { session, json, signal, defaultWaitSeconds }: Context,
  tool: Tool<Input, Data>,
  args: unknown,
  shape: (data: Data) => unknown = (data) => data,
): Promise<void> {
  const data = await callTool(session, tool, args, { signal, defaultWaitSeconds });
  await show(json, shape(data), () => tool.text(data));
}

/** Fires on Ctrl-C or SIGTERM, for a command that runs until it is stopped. */
export function interruption(): AbortSignal {
  const stopped = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stopped.abort());
  return stopped.signal;
}

/** For a command that waits for checks and landings however long they take, and cleans up on Ctrl-C. */
export function patiently(context: Context): Context {
  return { ...context, signal: interruption(), defaultWaitSeconds: Infinity };
}
