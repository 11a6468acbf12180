import type { EventOf, TeamEvent } from "../events.ts";

/** A hand-in that journal format 1 left on its author's branch, and what became of its task. */
export interface OldHandIn
  extends Pick<EventOf<"work.committed">, "task_id" | "member" | "branch" | "base" | "commit"> {
  readonly outcome: "open" | "completed" | "reviewed" | "dropped";
}

function outcomeAfter({ type, actor }: TeamEvent, { member }: OldHandIn): OldHandIn["outcome"] {
  if (type === "task.completed") return actor === member ? "completed" : "reviewed";
  return /^task\.(assigned|released|cancelled|deleted)$/.test(type) ? "dropped" : "open";
}

/** The hand-ins that worktrees/landing/migrate.ts has yet to see to, in the order that their tasks ended. */
export function evolveOldHandIns(all: readonly OldHandIn[], event: TeamEvent): readonly OldHandIn[] {
  if (event.type === "work.migrated") return all.filter(({ commit }) => !event.commits.includes(commit));
  if (!("task_id" in event)) return all;
  const open = all.find(({ task_id, outcome }) => task_id === event.task_id && outcome === "open");
  const others = (): OldHandIn[] => all.filter((each) => each !== open);
  if (event.type === "work.committed") {
    const { task_id, member, branch, base, commit } = event;
    return [...others(), { task_id, member, branch, base, commit, outcome: "open" }];
  }
  if (!open) return all;
  return event.type === "change.handed_in" ? others() : [...others(), { ...open, outcome: outcomeAfter(event, open) }];
}
