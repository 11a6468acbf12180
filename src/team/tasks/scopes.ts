import { Refusal } from "../refusal.ts";
import { quote, unique } from "../text.ts";
import type { Board } from "./board.ts";
import { isOpen, type Task } from "./task.ts";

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

function overlaps(a: string, b: string): boolean {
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
