import type { Command } from "commander";

/** What there is to name in the team right now. */
export interface Names {
  members: string[];
  people: string[];
  /** Open tasks and requests. */
  ids: string[];
}

/** Commands that need stdin or the whole terminal. */
const NOT_IN_CONSOLE = ["attach", "console", "mcp"];

/** Those that Crewline starts for itself have no description. */
export function slashCommands(program: Command): Command[] {
  return program.commands.filter((command) => command.description() && !NOT_IN_CONSOLE.includes(command.name()));
}

function choicesFor(program: Command, words: string[], word: string, names: Names): string[] {
  const [first = "", second] = words;
  if (word.startsWith("@")) return [...names.members, "all"].map((name) => `@${name}`);
  if (word.startsWith("$") && words.length === 0) return names.people.map((name) => `$${name}`);
  if (word.startsWith("/") && words.length === 0) {
    return [...slashCommands(program).map((command) => command.name()), "help", "quit"].map((name) => `/${name}`);
  }
  const command = slashCommands(program).find((each) => `/${each.name()}` === first);
  if (!command) return [];
  if (command.commands.length > 0 && second === undefined) return command.commands.map((each) => each.name());
  const { options } = command.commands.find((each) => each.name() === second) ?? command;
  return word.startsWith("-") ? options.flatMap(({ long }) => long ?? []) : [...names.ids, ...names.members];
}

/** The last word of `line`, and the words that it could become. */
export function complete(program: Command, line: string, names: Names): { word: string; matches: string[] } {
  const words = line.trimStart().split(/\s+/);
  const word = words.pop() ?? "";
  return { word, matches: choicesFor(program, words, word, names).filter((choice) => choice.startsWith(word)) };
}
