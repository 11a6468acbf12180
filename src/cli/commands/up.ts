import type { Command } from "commander";
import { Refusal } from "../../team/refusal.ts";
import { requirePerson } from "../../team/roster/lookup.ts";
import { addCommand, type Context, inTeam } from "../command.ts";
import { show } from "../output.ts";

async function bringUp({ session, json, options }: Context, path: string): Promise<void> {
  // The file can name commands to run, and came with the repository.
  requirePerson(session.identity, "bring up a team file");
  const { withDocument } = await import("../document.ts");
  const { parseTeamFile } = await import("../../setup/team-file/schema.ts");
  const { up } = await import("../../setup/team-file/up.ts");
  const { upText } = await import("../../setup/team-file/report.ts");
  const result = await withDocument(path, (data) => up(session, parseTeamFile(data), options.dry_run === true));
  await show(json, result, () => upText(result));
  const failed = result.spawned.flatMap(({ name, error }) => (error ? name : []));
  if (failed.length === 0) return;
  throw new Refusal(
    "SPAWN_FAILED",
    `The team is up without ${failed.join(", ")}.`,
    "Put that right, and run up again.",
  );
}

export function addCommands(program: Command): void {
  addCommand(program, "up", "Apply a team file: set its settings, launch its members and add its tasks", [
    "crewline up --dry-run",
    "crewline up examples/parallel-feature.yaml",
  ])
    .argument("[file]", "YAML or JSON", "crewline.yaml")
    .option("--dry-run", "check the file and show what would be done")
    .action(inTeam(bringUp));
}
