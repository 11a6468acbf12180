import * as z from "zod";
import { gh } from "../../github/gh.ts";
import type { NamedPlan } from "../../plans/import.ts";
import type { Item } from "../../plans/plan.ts";
import type { Job } from "../../team/job/lookup.ts";
import type { Catalogue } from "../../team/language/index.ts";
import { LIMITS } from "../../team/limits.ts";
import { text } from "../../team/parse.ts";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { prerequisitesFirst } from "../../team/tasks/graph.ts";
import { normaliseScopes } from "../../team/tasks/scopes.ts";
import { excerpt } from "../../team/text.ts";
import type { Session } from "../../tools/session.ts";
import { everyTask } from "../../tools/view-task.ts";
import type { Workflow } from "../../workflows/api.ts";
import { runWorkflow } from "../../workflows/runner.ts";
import { say } from "../output.ts";

const MAX_TASKS = 100;

const task = z.object({
  task_id: text(LIMITS.name).regex(/^[a-z0-9][a-z0-9-]*$/),
  title: text(LIMITS.title),
  content: text(LIMITS.note),
  depends_on: z.array(z.string()).default([]),
  write_scopes: z.array(text(LIMITS.path)).max(LIMITS.writeScopes).default([]),
  estimate: z.number().min(0.1).max(10_000).optional().describe("minutes"),
});

/** A graph that could not be stored goes back to the planner, with the reason. */
function proposalSchema(taken: readonly string[]) {
  return z
    .object({ title: text(LIMITS.title), tasks: z.array(task).min(1).max(MAX_TASKS) })
    .superRefine(({ tasks }, context) => {
      const edges = new Map(tasks.map(({ task_id, depends_on }) => [task_id, depends_on]));
      try {
        const used = taken.find((id) => edges.has(id));
        if (used || edges.size < tasks.length)
          throw new Error(`Each task needs a new task_id. ${used ?? "One"} is taken.`);
        for (const { write_scopes } of tasks) normaliseScopes(write_scopes);
        const unknown = [...prerequisitesFirst(edges.keys(), (id) => edges.get(id) ?? [])].find((id) => !edges.has(id));
        if (unknown) throw new Error(`depends_on names ${unknown}, which is none of these tasks.`);
      } catch (error) {
        context.addIssue(messageOf(error));
      }
    });
}

interface Request {
  brief(words: Catalogue): string;
  origin(words: Catalogue): string;
}

async function issueRequest(cwd: string, number: number): Promise<Request> {
  const { title, body, author } = JSON.parse(
    await gh(cwd, ["issue", "view", String(number), "--json", "title,body,author"]),
  );
  const login = excerpt(author?.login || "ghost", LIMITS.name);
  // GitHub does not show HTML comments, so the person who chose this issue has not read them.
  const shown = `${title}\n\n${body}`.replace(/<!--[\s\S]*?(-->|$)/g, "");
  return { brief: (words) => words.planIssue(number, login, shown), origin: (words) => words.fromIssue(number, login) };
}

/** Has one agent read the repository, in a worktree of its own, and propose the tasks for a goal or an issue. */
export async function proposePlan(
  session: Session,
  { goal = "", issue }: Omit<Job, "title">,
  cli: string,
  signal: AbortSignal,
): Promise<NamedPlan> {
  const request: Request = issue
    ? await issueRequest(session.cwd, issue)
    : { brief: (words) => words.planGoal(goal), origin: (words) => words.fromGoal(excerpt(goal, 1_000)) };
  const { prompt, taken } = await session.read((view) => ({
    prompt: `${view.words.plannerBrief}\n\n${request.brief(view.words)}`,
    taken: everyTask(view).map(({ id }) => id),
  }));
  const schema = proposalSchema(taken);
  const workflow: Workflow = ({ agent }) => agent(prompt, { schema, isolation: "worktree", label: "plan" });
  const run = { name: "planner", args: [], cli, concurrency: 1, isUnattended: true, signal, say };
  const answer = await runWorkflow(session, workflow, run).catch((error) => {
    throw error instanceof Refusal
      ? error
      : new Refusal("PLANNING_FAILED", `No plan was made: ${messageOf(error)}.`, "Run the command again.");
  });
  const { title, tasks } = schema.parse(answer);
  const items = tasks.map(
    ({ task_id, title, content, depends_on, write_scopes, estimate }): Item => ({
      id: task_id,
      title,
      place: [],
      parts: [["text", content]],
      needs: depends_on,
      files: write_scopes,
      estimate,
    }),
  );
  return { format: "proposal", title, items, notes: [], origin: request.origin };
}

/** All that the person is asked to approve. */
export function proposalText({ title, items }: NamedPlan): string {
  const tasks = items.map(({ id, title, parts, needs, files }) =>
    [
      `${id}: ${title}`,
      ...parts.flatMap(([, part = ""]) => part.split("\n")),
      ...(needs.length > 0 ? [`After: ${needs.join(", ")}`] : []),
      ...(files.length > 0 ? [`Edits: ${files.join(", ")}`] : []),
    ].join("\n    "),
  );
  return `\n${title}\n\n${tasks.join("\n")}\n`;
}
