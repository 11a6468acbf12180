import { existsSync } from "node:fs";
import * as z from "zod";
import type { NamedPlan } from "../../plans/import.ts";
import { upText } from "../../setup/team-file/report.ts";
import { parseTeamFile, type TeamFile } from "../../setup/team-file/schema.ts";
import { type UpResult, up } from "../../setup/team-file/up.ts";
import { parseChanges } from "../../team/configure.ts";
import { jobsOf } from "../../team/job/lookup.ts";
import { LIMITS } from "../../team/limits.ts";
import { parse, text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { isTeammate, presentMembers } from "../../team/roster/lookup.ts";
import type { Settings } from "../../team/settings.ts";
import { excerpt } from "../../team/text.ts";
import { type Context, interruption } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { say, show } from "../output.ts";
import { withPlanFile } from "../plan-file.ts";
import { askLine, isInteractive, isYes } from "./dialogue.ts";
import { ownCommands } from "./own-commands.ts";

const TEAM_FILE = "crewline.yaml";

const optionsSchema = z.object({
  workers: z.array(text(LIMITS.name)).min(1).optional(),
  max_workers: z.int().min(1).optional(),
  goal: text(LIMITS.content).optional(),
  issue: z.int().min(1).optional(),
  tag: z.string().optional(),
  yes: z.boolean().default(false),
  wait: z.boolean().default(false),
  dry_run: z.boolean().default(false),
});

type Options = z.output<typeof optionsSchema>;

/** The settings as they will be once the file is applied. */
function settingsWith({ session }: Context, file: TeamFile): Promise<Settings> {
  return session.read(({ state }) => ({ ...state.settings, ...file.settings }));
}

/** The file with the settings that the command line gives, which win. */
async function withOptions(context: Context, options: Options, file: TeamFile): Promise<TeamFile> {
  const { check, setup } = context.options;
  const { workers: before } = await settingsWith(context, file);
  const workers = { ...before, kinds: options.workers ?? before.kinds, max: options.max_workers ?? before.max };
  const given = parseChanges({
    ...((options.workers || options.max_workers) && { workers }),
    ...(check !== undefined && { check_command: check }),
    ...(setup !== undefined && { setup_command: setup }),
  });
  return { ...file, settings: { ...file.settings, ...given } };
}

/** Offers the project's own commands to a job that has no check. They run only if the person says so. */
async function withOwnCommands(context: Context, options: Options, file: TeamFile): Promise<TeamFile> {
  const settings = await settingsWith(context, file);
  if (settings.check_command || "check_command" in file.settings || !(options.wait || options.workers)) return file;
  const found = ownCommands(context.session.cwd);
  if (settings.setup_command || "setup_command" in file.settings) delete found.setup_command;
  if (!found.check_command) return file;
  const flags = `--check "${found.check_command}"${found.setup_command ? ` --setup "${found.setup_command}"` : ""}`;
  const mayAsk = isInteractive() && !options.dry_run;
  if (options.yes || (mayAsk && isYes(await askLine(`No check is set. Use ${flags}? [y/N] `))))
    return { ...file, settings: { ...file.settings, ...found } };
  if (!mayAsk) say(`No check is set, so work lands untested. This project seems to want ${flags}.`);
  return file;
}

function fileOf(plan?: NamedPlan): TeamFile {
  const job = plan?.title ? { title: excerpt(plan.title, LIMITS.title) } : undefined;
  return { settings: {}, members: [], tasks: [], plan, job };
}

/** Adds the plan for a goal or an issue, once the person has approved it. One that was planned before is resumed. */
async function withProposal(
  context: Context,
  options: Options,
  file: TeamFile,
  signal: AbortSignal,
): Promise<TeamFile> {
  const { session } = context;
  const { goal, issue, yes, dry_run } = options;
  if ((await session.read(jobsOf)).some((job) => job.goal === goal && job.issue === issue)) return file;
  const { workers } = await settingsWith(context, file);
  const [cli] = workers.kinds;
  if (!cli) throw new Refusal("INVALID_ARGUMENT", "Nobody is named to plan and do it.", "Add --workers claude,codex.");
  if (!yes && !dry_run && !isInteractive())
    throw new Refusal("INVALID_ARGUMENT", "Nobody is here to approve the plan.", "Add --yes, or --dry-run to see one.");
  // Whatever is wrong with the options is said before a plan is paid for.
  await up(session, file, true);
  const { proposalText, proposePlan } = await import("./planner.ts");
  const plan = await proposePlan(session, { goal, issue }, cli, signal);
  const planned = { ...file, plan, job: { title: plan.title ?? "", goal, issue } };
  say(proposalText(plan));
  if (yes || dry_run) return planned;
  say(upText(await up(session, planned, true)));
  if (isYes(await askLine("Start? [y/N] ", signal))) return planned;
  throw new Refusal(
    "NOT_APPROVED",
    "The plan was not approved, so no task was added.",
    "Say more with --goal, or write a plan.",
  );
}

async function waitForEnd(context: Context, result: UpResult, since: number, signal: AbortSignal): Promise<void> {
  const { session, json } = context;
  const [{ watchJob }, { report }, { callTool }] = await Promise.all([
    import("./watch.ts"),
    import("../../tools/report.ts"),
    import("../../tools/tool.ts"),
  ]);
  // A plan may have nothing left to do, whereas a team file's members may be about to make its tasks.
  const isEmpty =
    result.format && (await session.read(({ state }) => state.board.size + state.board.finished.completed === 0));
  const failure = isEmpty ? undefined : await watchJob(session, since, signal);
  const data = await callTool(session, report, {});
  await show(json, { ...result, report: data }, async () => (await import("../report.ts")).reportWithTable(data));
  if (failure) throw failure;
}

async function optionsOf({ options }: Context): Promise<Options> {
  const { goal, issue } = options;
  const typed = {
    goal: typeof goal === "string" ? await textOrStdin(goal) : goal,
    issue: issue?.toString().replace(/^#/, ""),
  };
  if (typed.goal === "" || typed.issue === "")
    throw new Refusal("INVALID_ARGUMENT", "The goal or the issue is empty.", "Give it a value.");
  return parse(optionsSchema, { ...options, ...typed }, { noun: "option" });
}

async function summaryOf({ session }: Context, result: UpResult): Promise<string> {
  const isUnstaffed = await session.read(
    ({ state }) =>
      state.board.size > 0 && state.settings.workers.kinds.length === 0 && !presentMembers(state).some(isTeammate),
  );
  const needsHint = isUnstaffed && result.format && !result.dry_run;
  return upText(result) + (needsHint ? "\nNobody works on these yet: add --workers claude,codex." : "");
}

function defaultFile(): string {
  if (existsSync(TEAM_FILE)) return TEAM_FILE;
  const nextStep = "Name a plan, as in `crewline up tasks.md`, or give --goal or --issue.";
  throw new Refusal("INVALID_ARGUMENT", `There is no ${TEAM_FILE} in this folder.`, nextStep);
}

export async function bringUp(context: Context, path?: string): Promise<void> {
  const { session, json } = context;
  const options = await optionsOf(context);
  const isPlanned = options.goal !== undefined || options.issue !== undefined;
  const since = await session.read(({ state }) => state.seq);
  // Until something has been started, a Ctrl-C may simply end the command.
  let interrupted: AbortSignal | undefined;
  async function apply(declared: TeamFile): Promise<UpResult> {
    const given = await withOwnCommands(context, options, await withOptions(context, options, declared));
    const file = isPlanned ? await withProposal(context, options, given, interruption()) : given;
    if (options.wait && !options.dry_run) interrupted = interruption();
    return up(session, file, options.dry_run);
  }
  const result = isPlanned
    ? await apply(fileOf())
    : await withPlanFile(path ?? defaultFile(), options.tag, {
        plan: (plan) => apply(fileOf(plan)),
        data: (data) => apply(parseTeamFile(data)),
      });

  const summary = await summaryOf(context, result);
  const failed = result.spawned.flatMap(({ name, error }) => (error ? name : [])).join(", ");
  if (interrupted && !failed) {
    say(summary);
    return waitForEnd(context, result, since, interrupted);
  }
  await show(json, result, () => summary);
  if (failed)
    throw new Refusal("SPAWN_FAILED", `The team is up without ${failed}.`, "Put that right, and run up again.");
}
