import { type Command, Option } from "commander";
import { parse } from "../../team/parse.ts";
import { LISTED_STATUSES, type Task } from "../../team/tasks/task.ts";
import { claimTask } from "../../tools/claim-task.ts";
import { createTask } from "../../tools/create-task.ts";
import { submitPlan } from "../../tools/submit-plan.ts";
import { callTool } from "../../tools/tool.ts";
import { updateTask } from "../../tools/update-task.ts";
import { verifyTask } from "../../tools/verify-task.ts";
import { everyTask, viewTask } from "../../tools/view-task.ts";
import { addCommand, type Context, inTeam, interruption, list, showTool } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { show } from "../output.ts";

const ACTIONS = ["release", "reopen", "cancel", "delete"] as const;

function showTasks(json: boolean, tasks: Task[]): Promise<void> {
  return show(json, { tasks }, async () => (await import("../tables.ts")).taskTable(tasks));
}

async function listTasks({ session, json, options }: Context): Promise<void> {
  const tasks = (await session.read(everyTask)).filter(({ status }) => status === (options.status ?? status));
  await showTasks(json, tasks);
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

async function complete(context: Context, task_id?: string): Promise<void> {
  const args = {
    status: "completed",
    task_id,
    note: await textOption(context, "note"),
    claim_next: context.options.next,
  };
  await showTool({ ...context, signal: interruption() }, claimTask, args, ({ completed, claimed }) => ({
    ...completed?.task,
    unblocked: completed?.unblocked,
    next: claimed,
  }));
}

async function importTasks(context: Context, file: string): Promise<void> {
  const { withDocument } = await import("../document.ts");
  await withDocument(
    file,
    (data) => showTool(context, createTask, parse(createTask.input, data, { noun: "field" })),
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

  addCommand(task, "import <file>", "Add a task graph from YAML or JSON, all or nothing", [
    "crewline task import plan.yaml",
  ]).action(inTeam(importTasks));

  addCommand(task, "list", "List every task, finished ones too", ["crewline task list --status in_progress"])
    .addOption(new Option("--status <status>", "only these").choices(LISTED_STATUSES))
    .action(inTeam(listTasks));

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
    .action(inTeam(complete));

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
  ]).action(
    inTeam(async (context, task_id: string, decision: string, feedback?: string) =>
      showTool(context, verifyTask, { task_id, decision, feedback: await textOrStdin(feedback) }),
    ),
  );
}
