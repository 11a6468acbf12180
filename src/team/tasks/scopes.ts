import { Refusal } from "../refusal.ts";
import { listOf, quote, unique } from "../text.ts";
import type { Board } from "./board.ts";
import { isOpen, isWaiting, type Task } from "./task.ts";

/** A path inside the project in one spelling, or undefined if it leads anywhere else. */
function relativePath(typed: string): string | undefined {
  const path = typed.replaceAll("\\", "/").replace(/^\.\//, "").replace(/\/+$/, "");
  const escapes = path.split("/").some((segment) => ["", ".", ".."].includes(segment));
  return escapes || /^[a-z]:|\p{Cc}/iu.test(path) ? undefined : path.normalize();
}

export function normaliseScopes(scopes: readonly string[]): string[] {
  return unique(
    scopes.map((typed) => {
      // `src/**` is how many people write "the folder src".
      const path = relativePath(typed.replace(/[/\\]\*\*?$/, ""));
      if (path !== undefined && !path.includes("*")) return path;
      throw new Refusal(
        "INVALID_WRITE_SCOPE",
        `${quote(typed)} is not a file or folder inside the project.`,
        `Use a relative path such as "src/api", without ".." or wildcards.`,
      );
    }),
  );
}

/** Scopes are only text, so a last part with a dot in it, as in `src/main.ts`, is taken for a file. */
export function namesFile(scope: string): boolean {
  return /[^/]\.[^/.]+$/.test(scope);
}

export function overlaps(a: string, b: string): boolean {
  return a === b || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}

/** One warning for each other task under way that may write the same files. Warnings block nothing. */
export function scopeWarnings(board: Board, task: Task, active?: readonly Task[]): string[] {
  if (task.write_scopes.length === 0 || !isOpen(task)) return [];
  return (active ?? board.active()).flatMap((other) => {
    const shared = other.write_scopes.find((theirs) => task.write_scopes.some((ours) => overlaps(ours, theirs)));
    return other.id !== task.id && shared ? [`Write scope overlaps ${other.id} (${other.assignee}): ${shared}`] : [];
  });
}

/** A path and each folder above it. */
function withFolders(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

/** One warning for each scope that a new task shares with other waiting ones, unless they depend on one another. */
export function overlapsAmongWaiting(board: Board, created: readonly Task[]): string[] {
  if (created.every(({ write_scopes }) => write_scopes.length === 0)) return [];
  const waiting = board.all().filter(isWaiting);
  const writers = new Map(waiting.flatMap(({ write_scopes }) => write_scopes.map((scope) => [scope, [] as Task[]])));
  for (const task of waiting) {
    for (const path of unique(task.write_scopes.flatMap(withFolders))) writers.get(path)?.push(task);
  }
  const isNew = new Set(created);
  return [...writers].flatMap(([scope, tasks]) => {
    const isOrdered = tasks.slice(1).every(({ depends_on }, index) => depends_on.includes(tasks[index]?.id ?? ""));
    if (isOrdered || !tasks.some((task) => isNew.has(task))) return [];
    const effect = namesFile(scope) ? "one at a time" : "together only if there is no other work";
    return `${listOf(
      tasks.map(({ id }) => id),
      8,
    )} share ${scope}, so they run ${effect}.`;
  });
}
