import type { Draft } from "../draft.ts";
import { notify } from "../mail/rules.ts";
import { isWorker } from "../schedule/state.ts";
import { listOf } from "../text.ts";
import { type Launched, launchedMembers } from "./state.ts";

/** A brief is given once, so what changes in it follows as quiet mail. */
function announceChanges(draft: Draft, members: readonly Launched[]): void {
  const { events, words } = draft;
  const changed = (type: "member.joined" | "member.left"): string[] =>
    events.flatMap((event) => (event.type === type ? event.member : []));
  const [joined, left] = [
    changed("member.joined").filter((name) => !isWorker(draft.state, name)),
    changed("member.left"),
  ];
  const isDispatchChanged = events.some(
    (event) => event.type === "team.configured" && "dispatch_mode" in event.settings,
  );
  const news = [
    words.rosterChanged(listOf(joined), listOf(left)),
    isDispatchChanged && words.dispatchChanged(draft.state.settings.dispatch_mode === "scheduled"),
  ].filter(Boolean);
  if (news.length === 0) return;
  const briefed = members.filter(({ name, run }) => run.phase !== "failed" && !run.bridged && !joined.includes(name));
  const names = briefed.filter(({ run }) => run.tree || run.hasStarted).map(({ name }) => name);
  notify(draft, names, { kind: "team-changed", content: news.join(" "), quiet: true });
}

export function settleRuns(draft: Draft): void {
  const members = launchedMembers(draft.state);
  if (members.length > 0) announceChanges(draft, members);
}
