import { resolve } from "node:path";
import * as z from "zod";
import { repairTeam, Salvage } from "../journal/repair.ts";
import * as transfer from "../journal/transfer.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import { readLog } from "./log.ts";
import { defineTool } from "./tool.ts";

// Operations on the journal as a whole. No model is offered them.

export const exportTeam = defineTool({
  name: "export",
  description: "The whole team as JSON Lines, in chunks. With salvage, as a repair would leave it.",
  input: z.strictObject({ salvage: z.boolean().optional() }),
  scope: readLog.scope,
  effect: "reads",
  async run({ session: { team, identity } }, { salvage }): Promise<AsyncIterable<string> | Iterable<string>> {
    if (!salvage) return transfer.exportTeam(team);
    requirePerson(identity, "repair the team");
    return transfer.exportOf(team.name, (await new Salvage().read(team.store)).events);
  },
  text: () => "",
});

export const importTeam = defineTool({
  name: "import",
  description: "Restore an exported team into an empty one.",
  input: z.strictObject({ lines: z.custom<() => AsyncIterable<string>>() }),
  scope: "operator",
  effect: "acts",
  async run({ session: { team, identity } }, { lines }) {
    requirePerson(identity, "import a team");
    return { team: team.name, events: await transfer.importTeam(team, lines()) };
  },
  text: ({ team, events }) => `Imported ${events} events into team ${team}.`,
});

export const backUp = defineTool({
  name: "backup",
  description: "Make a consistent copy of a SQLite journal while it is in use.",
  input: z.strictObject({ file: z.string() }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { file }) {
    requirePerson(session.identity, "back up the journal, which holds every team");
    const path = resolve(session.cwd, file);
    await session.team.backend.backUp(path);
    return { path };
  },
  text: ({ path }) => `Copied the journal to ${path}`,
});

export const repair = defineTool({
  name: "repair",
  description: "Make a team with missing or unreadable events usable again.",
  input: z.strictObject({}),
  scope: "operator",
  effect: "acts",
  async run({ session: { team, identity } }) {
    requirePerson(identity, "repair the team");
    return { team: team.name, lost: await repairTeam(team.store, identity.name) };
  },
  text({ team, lost }) {
    if (lost.length === 0) return `Team ${team} is whole. Nothing was changed.`;
    const lines = lost.map(({ seq, cause }) => `Event ${seq} is lost: ${cause}.`);
    return [...lines, `Repaired team ${team}. \`crewline log --json\` has what was left of each.`].join("\n");
  },
});
