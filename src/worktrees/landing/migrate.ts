// Version 0.1 kept each member's work on a long-lived branch. This brings that work, and its worktrees, up to date.
import type { OldHandIn } from "../../team/landing/format-1.ts";
import { tipOf } from "../../team/landing/lookup.ts";
import { advanceBranch, createTaskFrom } from "../../team/landing/rules.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { changesNothing, makeCommit, mergeTrees, messageOfCommit } from "../commits.ts";
import { attempt, commitOf, contains, git, type Head, treeOf } from "../git.ts";
import { readRecord, writeRecord } from "../record.ts";
import { pin, setRef } from "../refs.ts";
import { branchOf } from "../worktree.ts";
import { integrate } from "./integrate.ts";
import { withTrailers } from "./message.ts";
import { currentBranch, type Site } from "./site.ts";

/** The team's branches that have no record yet. Each tracked the person's branch that it started from. */
async function oldBranches({ team, project }: Site): Promise<{ name: string; head: string; upstream: string }[]> {
  const prefix = `refs/heads/${branchOf({ team: team.name, name: "" })}`;
  const listing = await git(project.root, ["for-each-ref", "--format=%(refname) %(objectname) %(upstream)", prefix]);
  return listing.split("\n").flatMap((line) => {
    const [name, head, upstream = ""] = line.slice(prefix.length).split(" ");
    return name && head && !readRecord(project, { team: team.name, name }) ? { name, head, upstream } : [];
  });
}

/** The branch that such work was meant for. */
export async function oldBase(site: Site): Promise<Head | undefined> {
  const upstream = (await oldBranches(site)).find((each) => each.upstream)?.upstream;
  const commit = upstream && (await commitOf(site.project.root, upstream));
  return commit ? { commit, branch: upstream.replace(/^refs\/heads\//, "") } : undefined;
}

/** One commit with all that `head` has taken from these others. */
async function sharedWith(root: string, head: string, others: readonly string[]): Promise<string> {
  const { stdout } = await attempt(root, ["merge-base", "--all", head, ...others]);
  const [first = head, ...rest] = stdout.split("\n").filter(Boolean);
  let commit = first;
  for (const other of rest) {
    const { tree } = await mergeTrees(root, commit, other);
    commit = await makeCommit(root, tree, [commit, other], "Base");
  }
  return commit;
}

/** Gives each old branch a start that holds every other task's work, so that what is left is its own. No file changes. */
async function recordWorktrees(site: Site, handIns: readonly OldHandIn[]): Promise<void> {
  const { team, project } = site;
  const { root } = project;
  const { base } = await currentBranch(site);
  for (const { name, head, upstream } of await oldBranches(site)) {
    const owner = { team: team.name, name };
    const served = await team.peek(({ state }) => state.landing.serving.find(({ member }) => member === name)?.task_id);
    const own = handIns.findLast(({ task_id }) => task_id === served);
    // Version 0.1 merged what an idle member did after a task, so that belongs to no task.
    const isDone = own?.outcome === "completed" || own?.outcome === "reviewed";
    const task_id = isDone ? undefined : served;
    const others = handIns.filter((each) => each.task_id !== task_id).map(({ commit }) => commit);
    const start = await sharedWith(root, head, [upstream || base, ...others]);
    if (!(await contains(root, head, start))) {
      await pin(project, team.name, head);
      await setRef(project, `refs/heads/${branchOf(owner)}`, await makeCommit(root, head, start, "Work so far"));
    }
    if (upstream) await git(root, ["branch", "--unset-upstream", branchOf(owner)]);
    const handedIn = own?.outcome === "open" ? await treeOf(root, own.commit) : undefined;
    writeRecord(project, owner, { start, task_id, handedIn });
  }
}

/** Lands a completed task's work, or else makes a task of it. `isSuspect` work was built on work that was turned down. */
async function bringOver(site: Site, handIn: OldHandIn, isSuspect: boolean): Promise<void> {
  const { team, project, repository } = site;
  const { root } = project;
  const { task_id, member, base } = handIn;
  const tip = tipOf(await currentBranch(site));
  const isThere = (await contains(root, tip, handIn.commit)) || (await changesNothing(root, handIn, tip));
  const title = await team.peek((view) => knownTask(view, task_id).title);
  const old = await messageOfCommit(root, handIn.commit);
  const message = old.includes(`Crewline-Task: ${task_id}`) ? old : withTrailers(title, task_id, member);
  const change = { task_id, member, repository, base, commit: await makeCommit(root, handIn.commit, base, message) };
  await pin(project, team.name, change.commit);
  const verdict = isThere ? { accepted: [] } : isSuspect ? undefined : await integrate(site, tip, [change]);
  await team.write(SYSTEM, (draft) => {
    const { words } = draft;
    if (verdict && "accepted" in verdict) for (const replayed of verdict.accepted) advanceBranch(draft, replayed);
    else {
      const content = words.carryOverContent(task_id, verdict?.feedback ?? words.mayHoldRejectedWork);
      createTaskFrom(draft, { title: words.carryOverTitle(task_id), content }, change);
    }
    draft.emit({ type: "work.migrated", commits: [handIn.commit] });
  });
}

/** It is safe to repeat. The caller has the branch's lock. */
export async function migrate(site: Site): Promise<void> {
  const { team, project, repository } = site;
  const handIns: OldHandIn[] = [];
  // The others are another repository's, or were merged and have been collected since.
  for (const each of await team.read(({ state }) => state.landing.oldHandIns)) {
    if (await commitOf(project.root, each.commit)) handIns.push(each);
  }
  await recordWorktrees(site, handIns);
  const dropped: OldHandIn[] = [];
  for (const handIn of handIns.filter(({ outcome }) => outcome !== "open")) {
    const { outcome, member, branch, commit } = handIn;
    if (outcome === "dropped") dropped.push(handIn);
    // A branch was removed only once it had been merged.
    else if (await commitOf(project.root, `refs/heads/${branch}`)) {
      await bringOver(site, handIn, outcome === "completed" && dropped.some((each) => each.member === member));
    } else await team.write(SYSTEM, (draft) => draft.emit({ type: "work.migrated", commits: [commit] }));
  }
  for (const { task_id, member, base, commit } of dropped) {
    await pin(project, team.name, commit);
    await team.write(SYSTEM, (draft) => {
      const { status } = knownTask(draft, task_id);
      const resumable = ["pending", "blocked", "cancelled"].includes(status);
      draft.emit({ type: "work.saved", task_id, member, repository, base, commit, resumable });
      draft.emit({ type: "work.migrated", commits: [commit] });
    });
  }
}
