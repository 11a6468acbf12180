import type { Command } from "commander";
import { addCommand, inTeam } from "../command.ts";

function withBudget(command: Command): Command {
  return command.option("--budget <tokens>", "stop at this many tokens; the team's budgets apply as well");
}

export function addCommands(program: Command): void {
  withBudget(
    addCommand(program, "run <file> [args...]", "Run a workflow, and print what it returns as JSON", [
      "crewline run review.workflow.ts main",
      "crewline run review.workflow.ts --resume",
    ])
      .option("--resume", "carry on with the file's last run, repeating no finished step")
      .option("--cli <kind>", "the CLI for steps that name none (default: claude)")
      .option("--concurrency <workers>", "how many work at once (default: 4)"),
  ).action(
    inTeam(async (context, file: string, args: string[]) =>
      (await import("../workflow.ts")).runFile(context, file, args),
    ),
  );

  withBudget(
    addCommand(program, "ask <prompt>", "Give one prompt to a coding CLI and print its answer; - reads stdin", [
      'crewline ask --cli codex "Which module parses the config?"',
      'crewline ask --cli claude --schema verdict.json "Is the last commit safe to deploy?"',
    ])
      .option("--cli <kind>", "the CLI (default: claude)")
      .option("--model <model>", "its model")
      .option("--effort <level>", "its reasoning effort")
      .option("--schema <file>", "a JSON Schema that the answer must fit; it is printed as JSON"),
  ).action(inTeam(async (context, prompt: string) => (await import("../workflow.ts")).ask(context, prompt)));
}
