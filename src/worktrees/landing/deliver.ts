import { branchIn, tipOf } from "../../team/landing/lookup.ts";
import { createTaskFrom, updateBranch } from "../../team/landing/rules.ts";
import type { Landed, TeamBranch } from "../../team/landing/state.ts";
import { Refusal } from "../../team/refusal.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { lines } from "../../team/tasks/words.ts";
import { listOf, unique } from "../../team/text.ts";
import { requireSettled } from "../checkout.ts";
import { changedFiles, cherryPick, makeCommit, messagesOf } from "../commits.ts";
import { attempt, git, type Head, headOf } from "../git.ts";
import { pin, tipRef } from "../refs.ts";
import { ownerAt } from "../worktree.ts";
import { advance, requireNoEditsIn } from "./advance.ts";
import { followLocked, moveBranch, openBranch, showTip } from "./branch.ts";
import { checkTwice, passes } from "./check.ts";
import { lineAfter, rebaseLine } from "./line.ts";
import type { LooseWork } from "./loose.ts";
import { judgeMessage } from "./message.ts";
import { currentBranch, type Site, withBranchLock } from "./site.ts";

export interface DeliverOptions {
  /** Only this member's landed tasks, and all that landed before them. */
  name?: string;
  /** That member's work which belongs to no task. */
  loose?: LooseWork;
  squash?: boolean;
  /** For the squashed commit. */
  message?: string;
  /** Deliver into this branch, though it is not the base. It becomes the base. */
  here?: boolean;
  no_check?: boolean;
  /** The person has merged the work by hand. */
  mark_delivered?: boolean;
}

export interface Delivered {
  /** The branch that took the work, or `HEAD` if it is detached. */
  into: string;
  commit: string;
  /** Files that the merge changed. */
  files: string[];
  tasks: string[];
  /** Paths that authors insisted on, though they look like secrets, dependencies or build output. */
  insisted: string[];
}

/** Leaves it to one task, in a worktree, to make the landed work and the person's commits fit together. */
async function askToReconcile(site: Site, head: Head, code: Uppercase<string>, problem: string): Promise<Refusal> {
  const { team, project, repository } = site;
  const { base, undelivered } = await currentBranch(site);
  const member = undelivered.at(-1)?.member ?? SYSTEM;
  const theirs = { member, repository, base, commit: await makeCommit(project.root, head.commit, base, head.branch) };
  for (const commit of [theirs.commit, head.commit]) await pin(project, team.name, commit);
  const id = await team.write(SYSTEM, (draft) => {
    const { state, words } = draft;
    const open = state.board.get(branchIn(state, repository)?.reconciling?.task_id ?? "");
    if (open) return open.id;
    const spec = { title: words.reconcileTitle(head.branch), content: words.reconcileContent(head.branch, problem) };
    const task_id = createTaskFrom(draft, spec, theirs).id;
    updateBranch(draft, repository, { reconciling: { task_id, into: head.branch, onto: head.commit } });
    return task_id;
  });
  const byHand = `git merge ${tipRef(team.name)}, then crewline merge --mark-delivered`;
  const nextStep = `Have a teammate with a worktree do ${id}, then merge again. By hand: ${byHand}.`;
  return new Refusal(
    code,
    `The work cannot be merged into ${head.branch}. Nothing was changed there.`,
    lines(nextStep, problem),
  );
}

/** The commits once more, on `head`: as one with `squash`, and signed if the person's git signs. */
export async function finalCommit(
  site: Site,
  head: string,
  top: string,
  { squash, message }: DeliverOptions,
): Promise<string> {
  const { root } = site.project;
  const sign = (await attempt(root, ["config", "--type=bool", "commit.gpgSign"])).stdout.trim() === "true";
  if (!sign && !squash) return top;
  const commits = (await git(root, ["rev-list", "--reverse", `${head}..${top}`])).split("\n");
  const messages = await messagesOf(root, commits);
  if (squash) {
    const text = await judgeMessage(
      site,
      message ?? messages.join("\n"),
      "Merge again with a message that it accepts.",
    );
    return makeCommit(root, top, head, text, { sign });
  }
  let parent = head;
  for (const [index, commit] of commits.entries())
    parent = await makeCommit(root, commit, parent, messages[index] ?? "", { sign });
  return parent;
}

/** The commit that the checkout should move to. It has passed the check, unless HEAD fails that too. */
async function resultOn(
  site: Site,
  head: Head,
  branch: TeamBranch,
  due: Landed[],
  options: DeliverOptions,
): Promise<string> {
  const { project } = site;
  const { name, loose, no_check } = options;
  const line = await rebaseLine(project.root, { base: branch.base, undelivered: due }, head.commit);
  if ("conflicts" in line) {
    throw await askToReconcile(site, head, "MERGE_CONFLICT", `It conflicts in ${listOf(line.conflicts, 50)}.`);
  }
  const result = loose ? await cherryPick(project.root, loose, tipOf(line)) : { commit: tipOf(line) };
  const toMend = `Give ${name} a task to put that right: its edits become part of it. Then merge again.`;
  if ("conflicts" in result) {
    const cause = `${name}'s edits conflict with ${head.branch} in ${listOf(result.conflicts, 50)}. Nothing was changed.`;
    throw new Refusal("MERGE_CONFLICT", cause, toMend);
  }
  if (result.commit === head.commit) return head.commit;
  const delta = { base: head.commit, commit: result.commit };
  // Said before a slow check, and not only after it.
  await requireNoEditsIn(project, await changedFiles(project.root, delta));
  const failed = no_check ? undefined : await checkTwice(site, delta);
  if (failed && (await passes(site, head.commit))) {
    const problem = lines(`The check ${failed.failure} on the result, and passes without it.`, failed.output);
    if (loose || due.length < branch.undelivered.length) {
      const nextStep = lines(loose ? toMend : "Merge all of the team's work, with no name.", problem);
      throw new Refusal("CHECK_FAILED", `${name}'s work cannot be merged. Nothing was changed.`, nextStep);
    }
    throw await askToReconcile(site, head, "CHECK_FAILED", problem);
  }
  return finalCommit(site, head.commit, result.commit, options);
}

/** Brings landed work into the person's checkout. A refusal leaves that as it was. */
export async function deliver(site: Site, actor: string, options: DeliverOptions): Promise<Delivered> {
  const { team, project } = site;
  const { name, loose, here, mark_delivered } = options;
  const owner = ownerAt(project.root);
  if (owner)
    throw new Refusal("INVALID_TARGET", `This is ${owner.name}'s worktree.`, "Merge from the project's folder.");
  requireSettled(project);
  await openBranch(site);
  return withBranchLock(site, async () => {
    const [branch, head] = [await currentBranch(site), await headOf(project.root)];
    const last = branch.undelivered.findLast(({ member }) => member === (name ?? member))?.commit;
    const due = branch.undelivered.slice(0, branch.undelivered.findLastIndex(({ commit }) => commit === last) + 1);
    if (due.length > 0 && head.branch !== branch.base_branch && !here && !mark_delivered) {
      const cause = `The team's work started from ${branch.base_branch}, and this checkout is on ${head.branch}.`;
      throw new Refusal("WRONG_BRANCH", cause, `Switch to ${branch.base_branch}, or merge with --here.`);
    }
    const commit = mark_delivered ? head.commit : await resultOn(site, head, branch, due, options);
    const files = await changedFiles(project.root, { base: head.commit, commit });
    if (commit !== head.commit) await advance(project, head, commit, files, site.signal);

    // The work is delivered from here on, so a Ctrl-C must not pass for a refusal.
    const settling = { ...site, signal: undefined };
    const [into, tasks] = [head.branch, unique(due.map(({ task_id }) => task_id))];
    if (commit !== head.commit || due.length > 0) {
      await team.write(actor, (draft) => draft.emit({ type: "work.merged", member: name ?? "", into, commit, tasks }));
    }
    if (due.length > 0) {
      const rest = lineAfter(branch, due.length);
      const reconciling = rest.undelivered.length > 0 ? branch.reconciling : undefined;
      await moveBranch(settling, { ...rest, base_branch: into, stuck_at: undefined, reconciling });
    }
    await loose?.settle();
    await followLocked(settling);
    await showTip(site);
    return { into, commit, files, tasks, insisted: unique(due.flatMap(({ insisted = [] }) => insisted)) };
  });
}
