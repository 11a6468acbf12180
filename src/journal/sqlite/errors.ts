import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "../../team/refusal.ts";

const LOCK_PATIENCE_MS = 10_000;

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|PROTOCOL)/.test(codeOf(error));
}

/** Says what a storage failure means for the journal at `path`. Anything else passes through. */
export function explain(error: unknown, path: string): unknown {
  const code = codeOf(error);
  const detail = `${path} (${messageOf(error)})`;
  if (isBusy(error)) {
    const cause = `Another process has kept ${path} locked for ${LOCK_PATIENCE_MS / 1000} s.`;
    return new Refusal("JOURNAL_BUSY", cause, "Resume or end that process, then try again.");
  }
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) {
    return new Refusal("JOURNAL_FULL", `There is no room left for ${detail}.`, "Free some disk space and try again.");
  }
  if (/^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST)/.test(code)) {
    const nextStep =
      "Inside an agent's sandbox, use the crewline MCP tools instead. Otherwise check the path and its owner.";
    return new Refusal("JOURNAL_READ_ONLY", `Cannot write to ${detail}.`, nextStep);
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new Refusal(
      "JOURNAL_DAMAGED",
      `Cannot read ${detail}.`,
      "Restore a backup, or move the file away to start anew.",
    );
  }
  if (code.startsWith("SQLITE_IOERR")) {
    return new Refusal(
      "JOURNAL_IO",
      `The disk failed on ${detail}.`,
      "Check its free space and health, then try again.",
    );
  }
  return error;
}

/**
 * Retries while the database is locked. SQLite's own busy handler blocks the event loop, and its growing pauses
 * starve the writer who has waited longest. Short random pauses give everyone the same chance.
 */
export async function patiently<T>(path: string, attempt: () => T): Promise<T> {
  for (let deadline: number | undefined; ; ) {
    try {
      return attempt();
    } catch (error) {
      deadline ??= performance.now() + LOCK_PATIENCE_MS;
      if (!isBusy(error) || performance.now() > deadline) throw explain(error, path);
      await sleep(1 + Math.random() * 2);
    }
  }
}
