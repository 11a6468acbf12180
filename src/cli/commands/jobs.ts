import type { Command } from "commander";
import { toTheSecond } from "../../team/mail/envelope.ts";
import { callTool } from "../../tools/tool.ts";
import { addCommand, type Context, inTeam, showTool } from "../command.ts";
import { show } from "../output.ts";

async function finishJob({ session, json, options: { keep } }: Context): Promise<void> {
  const { finish } = await import("../../tools/finish.ts");
  const result = await callTool(session, finish, typeof keep === "string" ? { branch: keep } : { keep });
  await show(
    json,
    result,
    async () => `${(await import("../report.ts")).reportWithTable(result.report)}\n\n${finish.text(result)}`,
  );
}

async function showTeams({ session, json }: Context): Promise<void> {
  const { listTeams } = await import("../../tools/teams.ts");
  const data = await callTool(session, listTeams, {});
  await show(json, data, async () => {
    const rows = data.teams.map(({ name, finished_at, error, tasks = {}, teammates = [] }) => [
      name,
      error ? "damaged" : finished_at ? `archived ${toTheSecond(finished_at)}` : "live",
      Object.entries<number>(tasks)
        .flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
        .join(", "),
      teammates.join(", "),
    ]);
    return listTeams.text(data) || (await import("../table.ts")).table(["TEAM", "STATE", "TASKS", "TEAMMATES"], rows);
  });
}

export function addCommands(program: Command): void {
  addCommand(program, "finish", "End the job: shut everyone down, remove the worktrees, report, and archive the team", [
    "crewline finish",
    "crewline finish --keep export-draft",
  ])
    .option("--keep [branch]", "put undelivered work on a new branch instead of refusing")
    .action(inTeam(finishJob));

  addCommand(program, "teams", "List the live and the archived teams", ["crewline teams --json"]).action(
    inTeam(showTeams),
  );

  addCommand(program, "prune", "Show old archives, logs and saved work; with --yes, remove them", [
    "crewline prune",
    "crewline prune --older-than 7 --yes",
  ])
    .option("--older-than <days>", "how old (default: 30)")
    .option("--yes", "remove them")
    .action(
      inTeam(async (context) => showTool(context, (await import("../../tools/prune.ts")).prune, context.options)),
    );
}
