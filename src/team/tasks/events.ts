import * as z from "zod";
import { LISTED_STATUSES } from "./task.ts";

const task_id = z.string();
const ids = z.array(z.string());
const status = z.enum([...LISTED_STATUSES, "deleted"]);
const started = z.enum(["planning", "in_progress"]);

export const reviewer = z.strictObject({ name: z.string(), role: z.enum(["verifier", "challenger", "inspector"]) });

export const vote = z.strictObject({
  reviewer: z.string(),
  decision: z.union([z.enum(["pass", "fail"]), z.number()]),
  feedback: z.string(),
});

const editable = z.strictObject({
  title: z.string(),
  content: z.string(),
  depends_on: ids,
  write_scopes: ids,
  reviewers: z.array(reviewer),
  /** Higher goes first. Without one it is 0. */
  priority: z.int().optional(),
  /** Minutes of work. */
  estimate: z.number().optional(),
  /** The kind of CLI that should do it. */
  cli: z.string().optional(),
});
const definition = { ...editable.shape, assignee: z.string().nullable() };

export const task = z.strictObject({
  id: z.string(),
  ...definition,
  status,
  revision: z.int(),
  /** The author's report. */
  note: z.string(),
  plan: z.string(),
  /** Why the plan or the work was last sent back. */
  feedback: z.string(),
  review_round: z.int(),
  /** Each reviewer's last vote in this round. */
  votes: z.array(vote),
  /** The review waits for an operator. */
  escalated: z.boolean(),
  created_seq: z.int(),
  created_by: z.string(),
  created_at: z.string(),
  /** Null once the task has moved because of another task. */
  updated_by: z.string().nullable(),
  updated_at: z.string(),
});

export const taskEvents = [
  z.strictObject({ type: z.literal("task.created"), task_id, ...definition, key: z.string().optional() }),
  z.strictObject({ type: z.literal("task.edited"), task_id, changes: editable.partial() }),
  /** Reserves a waiting task, or hands a started one over. */
  z.strictObject({ type: z.literal("task.assigned"), task_id, assignee: z.string(), status: started.optional() }),
  z.strictObject({ type: z.literal("task.claimed"), task_id, assignee: z.string(), status: started }),
  z.strictObject({ type: z.literal("task.released"), task_id }),
  z.strictObject({ type: z.literal("task.planned"), task_id, plan: z.string() }),
  z.strictObject({ type: z.literal("task.plan_decided"), task_id, approved: z.boolean(), feedback: z.string() }),
  z.strictObject({ type: z.literal("task.submitted"), task_id, note: z.string() }),
  z.strictObject({ type: z.literal("task.voted"), task_id, vote }),
  z.strictObject({ type: z.literal("task.returned"), task_id, feedback: z.string() }),
  z.strictObject({ type: z.literal("task.escalated"), task_id }),
  /** Past its check and its review, its change joins the landing queue. */
  z.strictObject({ type: z.literal("task.accepted"), task_id, note: z.string() }),
  // A finished task leaves the state. `depends_on` lets the journal index it under its prerequisites.
  z.strictObject({ type: z.literal("task.completed"), task_id, note: z.string(), depends_on: ids }),
  z.strictObject({ type: z.literal("task.cancelled"), task_id, depends_on: ids }),
  z.strictObject({ type: z.literal("task.deleted"), task_id, was: status }),
  /** Carries the finished task, to bring it back into the state. */
  z.strictObject({ type: z.literal("task.reopened"), task_id, task }),
] as const;
