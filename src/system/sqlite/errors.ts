import { messageOf, Refusal } from "../../team/refusal.ts";

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|PROTOCOL)/.test(codeOf(error));
}

/** Says what a storage failure means for the journal or the lock at `path`. Anything else passes through. */
export function explain(error: unknown, path: string): unknown {
  const code = codeOf(error);
  const detail = `${path} (${messageOf(error)})`;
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
