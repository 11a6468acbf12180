import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { allPrerequisites, changeOf, isIsolated, tipOf } from "../../team/landing/lookup.ts";
import type { Change } from "../../team/landing/state.ts";
import type { Catalogue } from "../../team/language/index.ts";
import { Refusal } from "../../team/refusal.ts";
import { findMember } from "../../team/roster/lookup.ts";
import { completable, withNote } from "../../team/tasks/complete.ts";
import type { Task } from "../../team/tasks/task.ts";
import { lines } from "../../team/tasks/words.ts";
import { excerpt, listOf, unique } from "../../team/text.ts";
import { makeCommit, replay } from "../commits.ts";
import { isWithin } from "../file-kinds.ts";
import { editsIn, treeOf } from "../git.ts";
import { readRecord, type WorktreeRecord, writeRecord } from "../record.ts";
import { pin } from "../refs.ts";
import { type Workplace, withWorktreeLock } from "../worktree.ts";
import { openBranch } from "./branch.ts";
import { checkCommit, type Failure, outputOfPass, tipFails } from "./check.ts";
import { describeMet } from "./conflicts.ts";
import { withContents } from "./contents.ts";
import { keepLastCheck } from "./last-check.ts";
import { judgeMessage, withTrailers } from "./message.ts";
import { type Screened, screen } from "./screen.ts";
import { currentBranch, type Site } from "./site.ts";
import { rewrite, syncWorktree } from "./start.ts";
import { Train } from "./train.ts";

export interface HandIn {
  note: string;
  /** The commit message, in place of the title and the note. */
  message?: string;
  /** Paths to take although they are questioned, and conflicts without markers that are settled. */
  paths?: readonly string[];
  /** The person hands it in, with no check. The author may be in mid-edit, so its files are left alone. */
  isWaived?: boolean;
}

interface HandedIn {
  change: Change;
  /** With the notes of attempts that were refused. */
  note: string;
  /** Whether it is, line for line, a change that has passed its review already. */
  isReviewed: boolean;
}

type Said = NonNullable<WorktreeRecord["said"]>;
type Place = Site & Workplace;

interface Frozen {
  /** The change on top of the tip. */
  tree: string;
  /** The worktree's own tree. */
  handedIn: string;
  screened: Screened;
  said: Said;
}

/** Refusals name paths from the root, and an author may name them from its own folder. */
function fromRoot({ project, worktree: { root } }: Workplace, typed: string): string {
  const nearby = resolve(root, project.prefix, typed);
  return relative(root, existsSync(nearby) ? nearby : resolve(root, typed)).replaceAll("\\", "/") || ".";
}

/** Edits that were made for the last task must not pass for this one's. */
async function requireStarted(place: Place, { id }: Task, isWaived: boolean | undefined): Promise<void> {
  const served = readRecord(place.project, place.owner)?.task_id;
  if (served === id) return;
  if (isWaived)
    throw new Refusal("WORKTREE_NOT_READY", `${place.owner.name} has not started ${id}.`, "Wait until it has.");
  const news = await syncWorktree(place, id);
  if (served === undefined) return;
  const cause = lines(`Your worktree still held ${served}, and has only now been made ready for ${id}.`, ...news);
  throw new Refusal("WORKTREE_NOT_READY", cause, `Do the work for ${id} there, then complete it again.`);
}

/** The worktree's contents on top of the tip, as a tree. A conflict is left in the worktree, for its author. */
function freeze(place: Place, task: Task, tip: string, given: HandIn, words: Catalogue): Promise<Frozen> {
  const { project, owner } = place;
  const saying = ({ said }: Partial<WorktreeRecord> = {}): Said => ({
    note: withNote(said?.note ?? task.note, given.note),
    message: given.message ?? said?.message,
    paths: unique([...(said?.paths ?? []), ...(given.paths ?? []).map((path) => fromRoot(place, path))]),
  });
  return withContents(
    place,
    (record) => ({ include: saying(record).paths }),
    async (contents) => {
      const said = saying(contents.record);
      // Naming a submodule vouches for the commit that it is at now, so it does not carry over to the next attempt.
      const submodules = [...contents.snapshot.submodules, ...contents.snapshot.stranded];
      const paths = said.paths.filter((path) => !submodules.some((each) => isWithin(each, [path])));
      const record = { ...contents.record, said: { ...said, paths } };
      writeRecord(project, owner, record);
      const screened = await screen(place, contents, tip, said.paths, `Then complete ${task.id} again.`);
      const { tree, conflicts } = await replay(project.root, screened, tip);
      if (conflicts.length === 0) return { tree, said, screened, handedIn: contents.commit };

      const news = given.isWaived ? [] : await rewrite(place, contents, screened, tip, record, words);
      const cause = lines(`${task.id} is not complete. ${words.conflictsWithLanded(listOf(conflicts, 50))}`, ...news);
      const met = await describeMet(place, screened.base, tip, conflicts);
      throw new Refusal("MERGE_CONFLICT", cause, lines("Resolve that, then complete it again.", met));
    },
  );
}

/** A prerequisite that was done in the shared folder reaches a worktree only once it is committed. */
async function uncommittedHint({ team, project }: Site, task: Task, words: Catalogue): Promise<string> {
  const isPartlyShared = await team.peek((view) =>
    allPrerequisites(view, task).some(({ assignee }) => !isIsolated(view.state.members.get(assignee ?? ""))),
  );
  const files = isPartlyShared ? await editsIn(project.root) : [];
  return files.length > 0 ? words.sharedWorkUncommitted(project.root, listOf(files, 20)) : "";
}

/** Says why the check may have failed, and gives the author the same files that it ran on. */
async function checkFailed(place: Place, task: Task, tip: string, start: string, failed: Failure): Promise<Refusal> {
  const { words, command } = await place.team.peek(({ state, words }) => ({
    words,
    command: state.settings.check_command,
  }));
  const isTipRed = await tipFails(place, tip);
  const moved = start === tip ? [] : await syncWorktree(place, task.id);
  return new Refusal(
    "CHECK_FAILED",
    `${task.id} is not complete: the team's check, \`${excerpt(command, 200)}\`, ${failed.failure} on a clean checkout.`,
    lines(
      `Fix that, then complete it again.${failed.output && ` Its output ends:\n${failed.output}`}`,
      isTipRed ? words.tipFailsToo : "",
      await uncommittedHint(place, task, words),
      ...moved,
      start === tip || isTipRed ? "" : await describeMet(place, start, tip),
    ),
  );
}

async function commitFor(place: Place, task: Task, tree: string, tip: string, said: Said): Promise<string> {
  const { root } = place.project;
  if (tree === (await treeOf(root, tip))) return tip;
  const text = said.message ?? [excerpt(task.title, 200), said.note].filter(Boolean).join("\n\n");
  const again = `Complete ${task.id} again, with a commit message that it accepts in \`message\`.`;
  return makeCommit(root, tree, tip, await judgeMessage(place, withTrailers(text, task.id, place.owner.name), again));
}

/** Resolves to undefined if the change must be made again on a newer tip. */
async function freezeAndCheck(place: Place, task: Task, given: HandIn, train: Train): Promise<HandedIn | undefined> {
  const { team, project, repository, owner } = place;
  const tip = tipOf(await currentBranch(place));
  const { words, hasCheck, earlier } = await team.peek(({ state, words }) => ({
    words,
    hasCheck: state.settings.check_command !== "",
    earlier: changeOf(state, task.id),
  }));
  const { tree, said, screened, handedIn } = await freeze(place, task, tip, given, words);
  const own = { base: tip, commit: await commitFor(place, task, tree, tip, said) };

  const isChecked = hasCheck && !given.isWaived;
  // A review comes between the check and the landing, and another host is not sent work that has yet to land.
  const goesByTrain = isChecked && own.commit !== tip && task.reviewers.length === 0 && !place.far;
  const checked = goesByTrain
    ? await train.check(own)
    : { ...own, failed: isChecked ? await checkCommit(place, own) : undefined };
  if (!checked) return undefined;
  const { base, commit, failed } = checked;
  if (isChecked) await keepLastCheck(place, task.id, failed ?? { output: await outputOfPass(place, commit) });
  if (failed) throw await checkFailed(place, task, base, screened.base, failed);

  await pin(project, team.name, commit);
  await withWorktreeLock(place, async () => {
    const record = readRecord(project, owner);
    if (record?.task_id === task.id) writeRecord(project, owner, { ...record, handedIn, unmarked: [] });
  });
  const change: Change = {
    ...{ task_id: task.id, member: owner.name, repository, base, commit },
    insisted: screened.insisted.length > 0 ? screened.insisted : undefined,
    check: hasCheck ? (given.isWaived ? "waived" : "passed") : undefined,
    replaces: task.reviewers.length === 0 ? undefined : earlier?.isAccepted ? earlier.commit : earlier?.replaces,
  };
  const again = change.replaces && earlier?.isAccepted ? await replay(project.root, earlier, tip) : undefined;
  return { change, note: said.note, isReviewed: again?.tree === tree && again.conflicts.length === 0 };
}

/** Freezes what the author's worktree holds as one commit, checks that commit, and has `complete` journal it. */
export async function handIn<T>(
  place: Place,
  task: Task,
  given: HandIn,
  complete: (handedIn: HandedIn) => Promise<T>,
): Promise<T> {
  await openBranch(place);
  const train = new Train(place);
  try {
    for (;;) {
      await requireStarted(place, task, given.isWaived);
      const handedIn = await freezeAndCheck(place, task, given, train);
      if (handedIn) return await complete(handedIn);
      // It may have been cancelled or reassigned while it waited.
      await place.team.read((view) => completable(view, findMember(view.state, place.owner.name), task.id));
    }
  } finally {
    train.leave();
  }
}
