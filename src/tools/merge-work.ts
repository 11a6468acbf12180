import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import { listOf } from "../team/text.ts";
import type { Merged, MergeOptions } from "../worktrees/landing/merge.ts";
import { awaitLanding } from "./landing.ts";
import { type Call, defineTool } from "./tool.ts";

const input = z.strictObject({
  name: text(LIMITS.name).optional(),
  squash: z.boolean().optional(),
  message: text(LIMITS.note).optional(),
  here: z.boolean().optional(),
});

async function run(call: Call, options: MergeOptions): Promise<Merged> {
  const { session, signal } = call;
  session.requireHost("merge a branch");
  await session.read((_view, me) => {
    if (options.no_check || options.mark_delivered) requirePerson(me, "deliver work that is not checked");
  });
  await awaitLanding(call);
  const { merge } = await import("../worktrees/landing/merge.ts");
  return merge(session.team, session.identity.name, session.cwd, options, signal);
}

function summary({ member, into, commit, files, tasks }: Merged): string {
  const what = tasks.length > 0 ? listOf(tasks) : `${member}'s edits`;
  if (files.length > 0) return `Merged ${what} into ${into} (${commit.slice(0, 8)}): ${listOf(files)}.`;
  if (tasks.length > 0) return `The work of ${what} now counts as delivered to ${into}.`;
  return `${member || "The team"} has nothing new for ${into}.`;
}

function describe(merged: Merged): string {
  const { member, insisted, withheld, uncommitted, loose, removed } = merged;
  return [
    summary(merged),
    insisted.length > 0 && `Look before you push, since authors insisted on these: ${listOf(insisted)}.`,
    withheld.length > 0 && `Left out: the work on ${listOf(withheld)}, which has not landed.`,
    uncommitted.length > 0 && `Left out, as ${member} is still at work: ${listOf(uncommitted)}. Merge again later.`,
    loose.length > 0 && `Left out: edits by ${listOf(loose)} that belong to no task. Merge by name to take them.`,
    removed && "Its worktree and branch are removed.",
  ]
    .filter(Boolean)
    .join("\n");
}

export const mergeWork = defineTool({
  name: "merge_work",
  description:
    "Bring the team's landed work into your checkout. name: only up to that teammate's, with its edits outside tasks.",
  input,
  scope: "operator",
  effect: "acts",
  run,
  text: describe,
});

/** The same, with the choices that only the person has. */
export const mergeByHand = defineTool({
  ...mergeWork,
  input: input.extend({ no_check: z.boolean().optional(), mark_delivered: z.boolean().optional() }),
  run,
});
