import { isDeepStrictEqual } from "node:util";
import { type Imported, importPlan } from "../../plans/import.ts";
import { configure } from "../../team/configure.ts";
import type { Draft } from "../../team/draft.ts";
import { startJob } from "../../team/job/lookup.ts";
import { concerning, Refusal } from "../../team/refusal.ts";
import { join } from "../../team/roster/rules.ts";
import { type Member, USER } from "../../team/roster/state.ts";
import { requestRun, resumeTeam, type Spawn } from "../../team/runs/orders.ts";
import { isLaunched, type Launch, type Launched } from "../../team/runs/state.ts";
import { type Forecast, forecast } from "../../team/schedule/forecast.ts";
import { configureWorkers } from "../../team/schedule/workers.ts";
import { createTasks } from "../../team/tasks/create.ts";
import { findTask, recallTasks } from "../../team/tasks/lookup.ts";
import { normaliseScopes } from "../../team/tasks/scopes.ts";
import type { Task } from "../../team/tasks/task.ts";
import { unique } from "../../team/text.ts";
import type { WorkerPlan } from "../../tools/workers.ts";
import type { DeclaredTask, TeamFile } from "./schema.ts";

type Declaration = Omit<TeamFile, "members"> & { members: Spawn[]; workers: WorkerPlan; folder: string };

/** Something that exists already, and is not as the file has it. */
export interface Difference {
  name: string;
  fields: string[];
}

export interface Changes extends Partial<Omit<Imported, "tasks">> {
  settings: Record<string, unknown>;
  /** Whether the team had been stopped. */
  resumed: boolean;
  spawned: Launched[];
  created: string[];
  /** For the open tasks, if any were added. */
  forecast?: Forecast;
  differences: { members: Difference[]; tasks: Difference[] };
}

function differenceOf(name: string, isSame: Record<string, boolean>): Difference[] {
  const fields = Object.keys(isSame).filter((field) => !isSame[field]);
  return fields.length > 0 ? [{ name, fields }] : [];
}

function compareMember({ name, run }: Launched, { cli, role, isolation, model, effort }: Launch): Difference[] {
  return differenceOf(name, {
    cli: cli === run.cli,
    role: isDeepStrictEqual(role, run.role),
    isolation: isolation === run.isolation,
    model: (model ?? run.model) === run.model,
    effort: (effort ?? run.effort) === run.effort,
  });
}

function compareTask(task: Task, declared: DeclaredTask): Difference[] {
  const { title, content = "", assignee, depends_on = [], write_scopes = [], reviewers = [] } = declared;
  const spelledOut = reviewers.map((entry) =>
    `${entry}:verifier`.toLowerCase().replace(/[@\s]/g, "").split(":", 2).join(":"),
  );
  return differenceOf(task.id, {
    title: title === task.title,
    content: content === task.content,
    assignee: assignee === undefined || assignee.toLowerCase() === task.assignee,
    priority: declared.priority === task.priority,
    estimate: declared.estimate === task.estimate,
    cli: declared.cli === task.cli,
    depends_on: isDeepStrictEqual(new Set(depends_on), new Set(task.depends_on)),
    write_scopes: isDeepStrictEqual(normaliseScopes(write_scopes), task.write_scopes),
    reviewers: isDeepStrictEqual(
      unique(spelledOut),
      task.reviewers.map(({ name, role }) => `${name}:${role}`),
    ),
  });
}

function createMissingTasks(draft: Draft, me: Member, tasks: readonly DeclaredTask[]): string[] {
  const missing = tasks.filter(({ task_id }) => !findTask(draft, task_id));
  try {
    return createTasks(draft, me, missing).map(({ id }) => id);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The refusal's index is into the missing tasks. Turn it into an index into the file's.
    const [, index, ...field] = error.path ?? [];
    const task = missing[Number(index)];
    error.path = task ? ["tasks", tasks.indexOf(task), ...field] : ["tasks"];
    throw error;
  }
}

/**
 * Makes the team hold what the file declares, in one transaction. Teammates that run and tasks that exist are left as
 * they are, since the team may have moved on; where they differ from the file, the result says so.
 */
export function declareTeam(draft: Draft, me: Member, file: Declaration): Changes {
  const { state } = draft;
  recallTasks(draft, unique(file.tasks.flatMap(({ task_id, depends_on = [] }) => [task_id, ...depends_on])));
  const before: Record<string, unknown> = state.settings;
  const after = Object.entries(configure(draft, file.settings));
  const settings = Object.fromEntries(after.filter(([name, value]) => !isDeepStrictEqual(value, before[name])));
  // Running `up` in a folder says that the person trusts it. Each CLI would otherwise ask, with nobody there to answer.
  if (me.name === USER) configure(draft, { trusted_folders: unique([...state.settings.trusted_folders, file.folder]) });
  configureWorkers(draft, file.workers.project, file.workers.launches);
  const resumed = state.runtime.isStopped;
  resumeTeam(draft);

  const spawned: Launched[] = [];
  const members = file.members.flatMap((declared, index) =>
    concerning(["members", index], () => {
      const { name, description = "", plan_first = false } = declared;
      const member = state.members.get(name);
      if (isLaunched(member) && member.run.phase !== "failed") {
        join(draft, name, { description, plan_first });
        return compareMember(member, declared.launch);
      }
      spawned.push(requestRun(draft, me, { ...declared, description, plan_first }));
      return [];
    }),
  );
  const tasks = file.tasks.flatMap((declared, index) => {
    const task = findTask(draft, declared.task_id);
    return task ? concerning(["tasks", index], () => compareTask(task, declared)) : [];
  });
  const { tasks: imported, ...ofPlan } = file.plan ? importPlan(draft, me, file.plan) : { tasks: undefined };
  const created = imported?.map(({ id }) => id) ?? createMissingTasks(draft, me, file.tasks);
  if (file.job && created.length > 0) startJob(draft, file.job);
  return {
    ...ofPlan,
    settings,
    resumed,
    spawned,
    created,
    forecast: created.length > 0 ? forecast(state.board) : undefined,
    differences: { members, tasks },
  };
}
