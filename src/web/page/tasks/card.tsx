import type { VNode } from "preact";
import { listOf } from "../../../team/text.ts";
import type { Card } from "../../../tools/board/frame.ts";
import { label, plain } from "../format.ts";
import { linkTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Opens } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty, Who } from "../ui/parts.tsx";
import { NewTask } from "./editor.tsx";

export function isFinished({ status }: Pick<Card, "status">): boolean {
  return status === "completed" || status === "cancelled";
}

/** Statuses that share a column with another. */
const TAGGED = ["planning", "landing", "cancelled"];

/** `waitsFor` names the unfinished prerequisites. */
export function TaskCard({ card, waitsFor = [] }: { card: Card; waitsFor?: string[] }): VNode {
  const { id, title, status, assignee, escalated, awaits, match } = card;
  const { overlapping, delivery, me } = useScene();
  const overlaps = overlapping.includes(id);
  const isUnmerged = status === "completed" && delivery.undelivered.includes(id);
  const tag = escalated ? "escalated" : isUnmerged ? "not_merged" : TAGGED.find((each) => each === status);
  const waiting = [...waitsFor, ...awaits.map((name) => (name === me.name ? "you" : name))];
  return (
    <a class="card" data-status={status} href={linkTo({ task: id })}>
      <span class="title">{plain(title)}</span>
      {match && <span class="match">{plain(match)}</span>}
      <span class="meta">
        <span class="id">{id}</span>
        {assignee && <Who name={assignee} />}
      </span>
      {(tag || overlaps || waiting.length > 0) && (
        <span class="notes">
          {tag && (
            <span class="tag" data-status={tag}>
              {label(tag)}
            </span>
          )}
          {overlaps && (
            <span class="tag" data-status="overlap">
              <Icon name="warning" /> Shared files
            </span>
          )}
          {waiting.length > 0 && <span class="muted">Waits for {listOf(waiting, 2)}</span>}
        </span>
      )}
    </a>
  );
}

export function NoTasks(): VNode {
  return (
    <Empty title="No tasks yet">
      <p>Tell the lead what you want and it will plan the work here, or write the first task yourself.</p>
      <Opens icon="plus" dialog={<NewTask />}>
        Write a task
      </Opens>
    </Empty>
  );
}
