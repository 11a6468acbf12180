import { type Command, Option } from "commander";
import type * as z from "zod";
import { parse } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import type { Outcome } from "../../team/tasks/finish.ts";
import { LISTED_STATUSES, type Task } from "../../team/tasks/task.ts";
import { lines } from "../../team/tasks/words.ts";
import { revertTask, showChange, waiveCheck } from "../../tools/changes.ts";
import { claimTask } from "../../tools/claim-task.ts";
import { createTask } from "../../tools/create-task.ts";
import { outcomeOnceLanded } from "../../tools/landing.ts";
import { listTasks, RECENT } from "../../tools/list-tasks.ts";
import { submitPlan } from "../../tools/submit-plan.ts";
import { Call, callTool, type Tool } from "../../tools/tool.ts";
import { updateTask } from "../../tools/update-task.ts";
import { verifyTask } from "../../tools/verify-task.ts";
import { viewTask } from "../../tools/view-task.ts";
import { addCommand, type Context, inTeam, list, patiently, showTool } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { show } from "../output.ts";

const ACTIONS = ["release", "reopen", "cancel", "delete"] as const;

function showTasks(json: boolean, tasks: Task[]): Promise<void> {
  return show(json, { tasks }, async () => (await import("../tables.ts")).taskTable(tasks));
}

async function showList({ session, json, options }: Context): Promise<void> {
  // A script that asks for no page must not take one for the whole list.
  const page = await callTool(session, listTasks, { finished: json ? undefined : RECENT, ...options });
  await show(json, page, async () =>
    [(await import("../tables.ts")).taskTable(page.tasks), listTasks.text(page)].filter(Boolean).join("\n"),
  );
}

async function listClaimable({ session, json }: Context): Promise<void> {
  const page = await callTool(session, viewTask, { action: "claimable" });
  await showTasks(json, "tasks" in page ? page.tasks : []);
}

async function textOption({ options }: Context, name: string): Promise<string | undefined> {
  const value = options[name];
  return typeof value === "string" ? textOrStdin(value) : undefined;
}

async function create(context: Context, title: string, text?: string): Promise<void> {
  const { id, ...fields } = context.options;
  const content = (await textOrStdin(text)) ?? (await textOption(context, "content"));
  await showTool(context, createTask, { tasks: [{ ...fields, task_id: id, title, content }] }, ({ tasks }) => tasks[0]);
}

async function update(context: Context, task_id: string): Promise<void> {
  const fields = Object.entries(context.options).filter(([name]) => !ACTIONS.some((action) => action === name));
  const action = ACTIONS.find((name) => context.options[name]);
  const args = { ...Object.fromEntries(fields), task_id, action, content: await textOption(context, "content") };
  await showTool(context, updateTask, args, ({ task, ...rest }) => ({ ...task, ...rest }));
}

/** A change that did not land is a failure to a script. */
function requireLanded({ id, status, feedback }: Task): void {
  if (status === "completed" || status === "in_review") return;
  if (status === "landing") throw new Refusal("WAIT_ABORTED", `${id} has not landed yet.`, "It stays in the queue.");
  throw new Refusal("NOT_LANDED", `${id} did not land, and is now ${status}.`, feedback);
}

async function showLanded<Input extends z.ZodObject>(
  context: Context,
  tool: Tool<Input, Outcome>,
  args: unknown,
): Promise<void> {
  const outcome = await callTool(context.session, tool, args, patiently(context));
  requireLanded(outcome.task);
  await show(context.json, { ...outcome.task, unblocked: outcome.unblocked }, () => tool.text(outcome));
}

async function complete(context: Context, task_id?: string): Promise<void> {
  const { session, json, options } = context;
  const given = { task_id, note: await textOption(context, "note"), message: await textOption(context, "message") };
  if (options.check === false) return showLanded(context, waiveCheck, given);
  const args = { ...given, status: "completed", paths: options.paths, claim_next: options.next };
  const result = await callTool(session, claimTask, args, patiently(context));
  const { completed, claimed: next, folder } = result;
  if (completed) requireLanded({ ...completed.task, feedback: lines(completed.task.feedback, folder ?? "") });
  await show(json, { ...completed?.task, unblocked: completed?.unblocked, next, folder }, () => claimTask.text(result));
}

/** The last vote puts a change in the queue, and a script's next command expects it to be through. */
async function verify(context: Context, task_id: string, decision: string, feedback?: string): Promise<void> {
  const args = { task_id, decision, feedback: await textOrStdin(feedback), commit: context.options.commit };
  const call = new Call(context.session, patiently(context));
  const outcome = await outcomeOnceLanded(call, await call.run(verifyTask, args));
  await show(context.json, outcome, () => verifyTask.text(outcome));
}

async function importTasks(context: Context, file: string): Promise<void> {
  const { session, json, options } = context;
  const [{ withPlanFile }, { importPlan, importText }] = await Promise.all([
    import("../plan-file.ts"),
    import("../../plans/import.ts"),
  ]);
  await withPlanFile(
    file,
    options.tag,
    {
      data: (data) => showTool(context, createTask, parse(createTask.input, data, { noun: "field" })),
      async plan(plan) {
        const imported = await session.write((draft, me) => importPlan(draft, me, plan));
        await show(json, imported, () => importText(imported));
      },
    },
    "tasks",
  );
}

function withTaskFields(command: Command): Command {
  return command
    .option("--content <text>", "what to do; - reads stdin")
    .option("--depends-on <ids>", "prerequisites, with commas", list)
    .option("--write-scopes <paths>", "files or folders it will edit, with commas", list)
    .option("--assignee <name>", "who is to do it (operators only)")
    .option("--reviewers <names>", "each name, name:challenger or name:inspector (operators only)", list)
    .option("--priority <number>", "higher goes first (default: 0)")
    .option("--estimate <minutes>", "how long it should take")
    .option("--cli <kind>", "the kind of CLI that should do it");
}

export function addCommands(program: Command): void {
  const task = program.command("task").description("Create, list, claim, complete and review tasks");

  withTaskFields(
    addCommand(task, "create <title> [content]", "Add a task", [
      'crewline task create "Parse the config" --id parser --write-scopes src/config',
      'crewline task create "Test the parser" --depends-on parser --reviewers lead',
    ]),
  )
    .option("--id <id>", "its id (default: task-N)")
    .option("--depended-by <ids>", "tasks that must wait for it", list)
    .action(inTeam(create));

  addCommand(task, "import <file>", "Add a task graph or another tool's plan, all or nothing", [
    "crewline task import plan.yaml",
    "bd export | crewline task import -",
  ])
    .option("--tag <tag>", "the tag to read from a Task Master plan")
    .action(inTeam(importTasks));

  addCommand(task, "list", "List the open tasks and the finished ones", ["crewline task list --status in_progress"])
    .addOption(new Option("--status <status>", "only these").choices(LISTED_STATUSES))
    .option("--finished <number>", `how many of the latest finished tasks (default: ${RECENT}, or all with --json)`)
    .action(inTeam(showList));

  addCommand(task, "claimable", "List the tasks that you could claim", ["crewline task claimable"]).action(
    inTeam(listClaimable),
  );

  addCommand(task, "get <id>", "Show one task in full", ["crewline task get task-1 --json"]).action(
    inTeam((context, task_id: string) =>
      showTool(context, viewTask, { action: "get", task_id }, (data) => ("task" in data ? data.task : data)),
    ),
  );

  addCommand(task, "claim [id]", "Take a task, by default the next ready one", ["crewline task claim"]).action(
    inTeam((context, task_id?: string) => showTool(context, claimTask, { task_id }, ({ claimed }) => claimed)),
  );

  addCommand(task, "complete [id]", "Finish the task that you hold", [
    'crewline task complete --note "The parser is in src/config/parse.ts" --next',
  ])
    .option("--note <text>", "what others need to know; - reads stdin")
    .option("--next", "also claim the next ready task")
    .option("--message <text>", "in a worktree: the commit message (default: the title and the note)")
    .option("--paths <paths>", "in a worktree: questioned files that do belong, and settled conflicts", list)
    .addOption(new Option("--no-check", "the person only: complete anyone's task without the check").conflicts("next"))
    .action(inTeam(complete));

  addCommand(task, "diff <id>", "Print what a task has changed in a worktree", ["crewline task diff task-1"]).action(
    inTeam((context, task_id: string) => showTool(context, showChange, { task_id })),
  );

  addCommand(task, "revert <id>", "Land the inverse of a task's change", ["crewline task revert task-1"])
    .option("--message <text>", "the commit message")
    .action(inTeam((context, task_id: string) => showLanded(context, revertTask, { ...context.options, task_id })));

  const updating = withTaskFields(
    addCommand(task, "update <id>", "Edit, assign, release, reopen, cancel or delete a task", [
      "crewline task update task-2 --assignee bob",
      'crewline task update task-2 --depends-on "" --expected-revision 3',
      "crewline task update task-2 --cancel",
    ]).option("--title <text>", "a new title"),
  )
    .option("--expected-revision <number>", "refuse if the task has changed since")
    .action(inTeam(update));
  for (const action of ACTIONS) {
    updating.addOption(
      new Option(`--${action}`, `${action} it`).conflicts(ACTIONS.filter((other) => other !== action)),
    );
  }

  addCommand(task, "plan <id> <plan>", "Submit a plan for approval", ["crewline task plan task-1 - < plan.md"]).action(
    inTeam(async (context, task_id: string, plan: string) =>
      showTool(context, submitPlan, { task_id, plan: await textOrStdin(plan) }),
    ),
  );

  addCommand(task, "verify <id> <decision> [feedback]", "Vote pass, fail or a score, or settle an escalated review", [
    'crewline task verify task-1 fail "An empty file crashes it"',
  ])
    .option("--commit <hash>", "refuse unless this is still the change under review")
    .action(inTeam(verify));
}
