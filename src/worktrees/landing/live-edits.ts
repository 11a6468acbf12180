// What worktrees have changed so far. Only two that share a file are compared line by line.
import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { isSandboxFile } from "../../process/sandbox-files.ts";
import { SYSTEM } from "../../team/roster/state.ts";
import type { Launched } from "../../team/runs/state.ts";
import { editsOf, PATHS_KEPT, recordEdits, reportClash, suspectsFor } from "../../team/schedule/edits.ts";
import type { Task } from "../../team/tasks/task.ts";
import { unique } from "../../team/text.ts";
import { changedFiles, replay } from "../commits.ts";
import { generatedPart, isWithin } from "../file-kinds.ts";
import { statusOf } from "../git.ts";
import { readRecord } from "../record.ts";
import { broughtIn } from "../warm/index.ts";
import type { Workplace } from "../worktree.ts";
import { currentChange } from "./diffs.ts";
import { siteOf } from "./site.ts";

/** As scopes name it: from the project's folder. */
const asScope = ({ project }: Workplace, path: string): string => posix.relative(`/${project.prefix}`, `/${path}`);

async function changedSince(place: Workplace, start: string): Promise<string[]> {
  const { root } = place.worktree;
  const { uncommitted, untracked } = await statusOf(root, "all");
  const committed = await changedFiles(root, { base: start, commit: "HEAD" });
  const brought = broughtIn(place.worktree);
  const added = untracked.filter(
    (path) => !generatedPart(path) && !isWithin(path, brought) && !isSandboxFile(root, path),
  );
  return unique([...committed, ...uncommitted, ...added].map((path) => asScope(place, path)))
    .slice(0, PATHS_KEPT)
    .sort();
}

interface Watched {
  run: number;
  place: Workplace;
  /** What its files were like when it was last compared with each other task. */
  compared: Map<string, string>;
}

export class LiveEdits {
  readonly #team: TeamJournal;
  readonly #watched = new Map<string, Watched>();

  constructor(team: TeamJournal) {
    this.#team = team;
  }

  /** Records what this member has changed, and any clash. Resolves to the milliseconds that git took. */
  async look(member: Launched, task: Task): Promise<number> {
    const team = this.#team;
    const known = this.#watched.get(member.name);
    const watched =
      known?.run === member.run.id
        ? known
        : { run: member.run.id, place: await siteOf(team, member), compared: new Map() };
    this.#watched.set(member.name, watched);
    const { place, compared } = watched;
    const record = readRecord(place.project, place.owner);
    if (record?.task_id !== task.id || record.moving) return 0;

    const start = performance.now();
    const paths = await changedSince(place, record.start);
    let spentMs = performance.now() - start;
    const before = await team.peek(({ state }) => editsOf(state, task.id)?.paths ?? []);
    if (!isDeepStrictEqual(paths, before)) await team.write(SYSTEM, (draft) => recordEdits(draft, task, paths));

    const suspects = await team.peek(({ state }) => suspectsFor(state, task.id));
    if (suspects.length === 0) compared.clear();
    for (const { other, paths: shared } of suspects) {
      const folder = join(place.worktree.root, place.project.prefix);
      const stamp = [
        task.id,
        ...shared.map((path) => lstatSync(join(folder, path), { throwIfNoEntry: false })?.ctimeMs),
      ].join();
      if (compared.get(other) === stamp) continue;
      const comparing = performance.now();
      const clashing = (await this.#conflicts(task.id, other))
        .map((path) => asScope(place, path))
        .filter((path) => shared.includes(path));
      spentMs += performance.now() - comparing;
      if (clashing.length > 0) await team.write(SYSTEM, (draft) => reportClash(draft, task.id, other, clashing));
      compared.set(other, stamp);
    }
    return spentMs;
  }

  /** The files in which git could not merge the two changes as they stand. */
  async #conflicts(id: string, other: string): Promise<string[]> {
    const [[ours], [theirs]] = [await currentChange(this.#team, id), await currentChange(this.#team, other)];
    if (!ours || !theirs) return [];
    // On one base, so that work which landed between their starts is not taken for either's.
    const rebased = await replay(ours.folder, theirs, ours.base);
    return (await replay(ours.folder, ours, rebased.tree)).conflicts;
  }
}
