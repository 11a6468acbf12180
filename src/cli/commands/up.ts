import { type Command, Option } from "commander";
import { requirePerson } from "../../team/roster/lookup.ts";
import { addCommand, inTeam, list } from "../command.ts";

export function addCommands(program: Command): void {
  addCommand(program, "up", "Start a job from a plan, a goal, an issue or a team file", [
    'crewline up specs/001-export/tasks.md --workers claude,codex --check "npm test" --wait',
    'crewline up --goal "Export the table as CSV" --workers claude --wait',
    "crewline up examples/parallel-feature.yaml --dry-run",
  ])
    .argument("[file]", "a plan or a team file (default: crewline.yaml)")
    .option("--workers <kinds>", "the kinds of CLI that do the tasks, with commas", list)
    .option("--max-workers <number>", "how many work at once (default: 4)")
    .option("--check <command>", "what must pass for work to land")
    .option("--setup <command>", "what prepares a worktree")
    .addOption(new Option("--goal <text>", "have the first kind plan this; - reads stdin").conflicts("issue"))
    .option("--issue <number>", "have it plan this GitHub issue")
    .option("--tag <tag>", "the tag to read from a Task Master plan")
    .option("-y, --yes", "accept the proposed plan and commands")
    .option("--wait", "follow the job to its end; Ctrl-C stops the team")
    .option("--dry-run", "show what would be done")
    .hook("preAction", (up) => {
      const isPlanned = "goal" in up.opts() || "issue" in up.opts();
      if (isPlanned && up.args.length > 0) up.error("error: give a file, or --goal or --issue, but not both");
    })
    .action(
      inTeam(async (context, path?: string) => {
        // The file can name commands to run, and came with the repository.
        requirePerson(context.session.identity, "bring up a team file");
        await (await import("../job/up.ts")).bringUp(context, path);
      }),
    );

  addCommand(program, "pr", "Push the landed work, and open or update its pull request", [
    "crewline pr",
    "crewline pr --branch export-csv --draft --follow",
  ])
    .option("--remote <name>", "where to push (default: your push remote, or origin)")
    .option("--branch <name>", "the branch there (default: the last one, or a new one)")
    .option("--base <branch>", "what the pull request is for (default: the team's base, if the remote has it)")
    .option("--title <text>", "its title (default: the job's)")
    .option("--draft", "open it as a draft")
    .option("--no-verify", "skip your pre-push hook")
    .option("--follow", "have the team fix failed checks and review comments, and push the fixes")
    .option("--rounds <number>", "the most rounds of fixes (default: 3)")
    .option("--interval <seconds>", "the time between looks at GitHub (default: 15)")
    .action(
      inTeam(async (context) => {
        requirePerson(context.session.identity, "push");
        await (await import("../job/pr.ts")).openPullRequest(context);
      }),
    );
}
