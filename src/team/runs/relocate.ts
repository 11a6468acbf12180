import type { Draft } from "../draft.ts";
import { detach } from "./attach.ts";
import { failRun, noteExit } from "./lifecycle.ts";
import { launchedMember, ofRun } from "./orders.ts";
import { type Launched, NO_USAGE } from "./state.ts";
import { endTurn } from "./turns.ts";

/** What became of the team that a launched member's process and folder belong to. */
export interface Relocation {
  /** The member's project folder from now on. */
  project: string;
  /** The original team still exists, and keeps its processes, conversations and folders. */
  isCopy: boolean;
  /** The team has another name than the original, and so has worktrees of its own even in the same project. */
  isRenamed: boolean;
}

/** Makes a member of a moved, copied or imported team work in this team's folder, and in no other's. */
export function relocate(draft: Draft, member: Launched, { project, isCopy, isRenamed }: Relocation): void {
  const { run } = member;
  const now = (): Launched => launchedMember(draft.state, member.name);
  const hasMoved = project !== run.project;
  const keepsFolder = run.isolation ? !isCopy : run.ssh !== undefined || !hasMoved;
  const cwd = keepsFolder ? run.cwd : project;
  if (hasMoved || cwd !== run.cwd) draft.emit({ type: "run.moved", ...ofRun(member), host: run.host, project, cwd });
  if (run.phase === "failed" || !(run.hasStarted || run.tree)) return;
  if (isCopy && run.attachment) detach(draft, member.name, run.attachment.mark);
  if (isCopy && run.tree) {
    endTurn(draft, now(), { outcome: "cut", isDurable: false, usage: NO_USAGE });
    noteExit(draft, now());
  }
  const hasOwnFolder = run.isolation ? hasMoved || isRenamed : !run.ssh && hasMoved;
  if (isCopy && !hasOwnFolder) failRun(draft, now(), draft.words.folderIsTheOriginals(run.cwd));
  // The old conversation is full of paths into the old folder.
  else if (!keepsFolder) draft.emit({ type: "run.renewed", ...ofRun(member), reason: "moved" });
}
