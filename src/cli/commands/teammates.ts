import type { Command } from "commander";
import { VENDORS } from "../../agents/vendors/index.ts";
import { Refusal } from "../../team/refusal.ts";
import { findMember, requireOperator } from "../../team/roster/lookup.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import {
  interruptMember,
  setMemberModel,
  shutdownMember,
  stopTeammates,
  stopWorkflow,
} from "../../tools/control-members.ts";
import { spawnTeammate } from "../../tools/spawn-teammate.ts";
import { addCommand, type Context, inTeam, interruption, showTool } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { jsonLine, print, printable, write } from "../output.ts";

const UUID_LENGTH = 36;
const REAPING_GRACE_MS = 2_000;

async function spawn(context: Context, name: string): Promise<void> {
  const prompt = await textOrStdin(context.options.prompt as string | undefined);
  await showTool(context, spawnTeammate, { name, ...context.options, prompt });
}

function stop(context: Context): Promise<void> {
  const { run } = context.options;
  return run === undefined
    ? showTool(context, stopTeammates, {})
    : showTool(context, stopWorkflow, { workflow_id: run });
}

async function showLog({ session, json, options }: Context, typed: string): Promise<void> {
  const { logPath, readLog } = await import("../../agents/logs.ts");
  const member = await session.read(({ state }, me) => {
    requireOperator(me, "read a teammate's log");
    return typed === SYSTEM ? undefined : findMember(state, typed);
  });
  if (member && !member.run) {
    const nextStep = "Its tasks and mail are in: crewline log";
    throw new Refusal("INVALID_TARGET", `${member.name} was not launched by Crewline, so it has no log.`, nextStep);
  }
  const path = logPath(session.team, member?.name ?? SYSTEM, member?.run?.project);
  for await (const text of readLog(path, options.follow ? interruption() : undefined)) {
    await write(json ? jsonLine({ text }) : printable(text));
  }
}

async function attach({ session }: Context, typed: string): Promise<void> {
  const { attachTo } = await import("../../supervisor/attach.ts");
  await print(`${await attachTo(session, typed, interruption())} is back with the team.`);
}

async function runSupervisor({ session }: Context, host: string): Promise<void> {
  requireOperator(session.identity, "supervise the team");
  const { supervise } = await import("../../supervisor/supervisor.ts");
  (await import("../../process/reaper.ts")).startReaper();
  await supervise(session.team, host, interruption());
}

async function reap(mark: string, born: string): Promise<void> {
  const { endProcessTree } = await import("../../process/tree.ts");
  // A short mark would match the trees of other supervisors.
  if (mark.length === UUID_LENGTH) await endProcessTree({ mark, born: Number(born) }, REAPING_GRACE_MS);
}

export function addCommands(program: Command): void {
  addCommand(program, "spawn <name>", "Launch a teammate", [
    'crewline spawn tester --cli codex --prompt "Write the tests for src/parser"',
    "crewline spawn alice --cli claude --model sonnet --isolation worktree",
  ])
    .requiredOption("--cli <kind>", `${VENDORS.map(({ name }) => name).join(", ")} or a kind of your own`)
    .option("--prompt <text>", "its first message; - reads stdin")
    .option("--description <text>", "what it is for, shown on the roster")
    .option("--role <name>", "an agent that .claude/agents or .codex/agents defines")
    .option("--model <model>", "the model (default: the CLI's own)")
    .option("--effort <level>", "the reasoning effort")
    .option("--isolation <kind>", "worktree: give it a branch and folder of its own")
    .option("--plan-first", "keep it read-only until its plan is approved")
    .action(inTeam(spawn));

  addCommand(program, "interrupt <name> [message]", "End a teammate's turn and its running commands", [
    'crewline interrupt alice "Wrong branch: use main"',
  ]).action(
    inTeam(async (context, name: string, message?: string) =>
      showTool(context, interruptMember, { name, message: await textOrStdin(message) }),
    ),
  );

  addCommand(
    program,
    "attach <name>",
    "Open a teammate's own conversation in this terminal; it goes on when you leave",
    ["crewline attach alice"],
  ).action(inTeam(attach));

  addCommand(program, "model <name> [model]", "Change a teammate's model from its next turn", [
    "crewline model alice opus --effort high",
  ])
    .option("--effort <level>", "the reasoning effort")
    .action(
      inTeam((context, name: string, model?: string) =>
        showTool(context, setMemberModel, { name, model, ...context.options }),
      ),
    );

  addCommand(program, "shutdown <name>", "End a teammate and release its tasks", ["crewline shutdown alice"])
    .option("--force", "do not let it finish its step")
    .action(inTeam((context, name: string) => showTool(context, shutdownMember, { name, ...context.options })));

  addCommand(
    program,
    "stop",
    "End every teammate's processes and every workflow run; the next work resumes the teammates",
    ["crewline stop", "crewline stop --run wf-1a2b3c4d"],
  )
    .option("--run <id>", "end only this workflow run")
    .action(inTeam(stop));

  addCommand(program, "logs <name>", "Show what a teammate is doing; the name crewline shows the supervisor's errors", [
    "crewline logs alice --follow",
  ])
    .option("--follow", "keep printing")
    .action(inTeam(showLog));

  program.command("supervise <host>", { hidden: true }).action(inTeam(runSupervisor));
  program.command("reap <mark> <born>", { hidden: true }).action(reap);
}
