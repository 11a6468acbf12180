import type { FunctionComponent, VNode } from "preact";
import { useState } from "preact/hooks";
import type { TeamEvent } from "../../../team/events.ts";
import { isMail } from "../../../team/mail/state.ts";
import { listOf } from "../../../team/text.ts";
import type { FeedPage } from "../../../tools/board/feed.ts";
import { useQuery } from "../client.ts";
import { label } from "../format.ts";
import { useScene } from "../scene.ts";
import { Button, Choice, MemberChoice, Search } from "../ui/controls.tsx";
import { Avatar, Empty, Expandable, Problem, Prose, TaskLink, When } from "../ui/parts.tsx";
import { forPeople } from "../wording.ts";
import { summaryOf, taskOf } from "./summary.ts";

/** Stands for every type of event but bookkeeping, as `crewline log` shows them. */
const BRIEF = "brief";

type Filter = Record<"types" | "member" | "search", string>;
/** A row that a search has found shows all of its text. */
type RowProps = { event: TeamEvent; isFound: boolean };
type Row = FunctionComponent<RowProps>;

/** The journal is searched once. From then on, only what has been added to it is. */
function Results({ filter, Row, nothing }: { filter: Filter; Row: Row; nothing: VNode }): VNode {
  const { seq, at } = useScene();
  const [anchor] = useState(seq);
  const [turned, setTurned] = useState<{ end?: number; search: string }>();
  // Another search begins at the newest again.
  const pageEnd = turned?.search === filter.search ? turned.end : undefined;
  const setPageEnd = (end?: number): void => setTurned({ end, search: filter.search });
  const end = Math.min(at ?? Infinity, pageEnd ?? Infinity);
  const isLive = end === Infinity;
  const query = filter.types === BRIEF ? { ...filter, types: "", brief: "true" } : filter;
  const earlier = useQuery<FeedPage>("feed", { ...query, through: isLive ? anchor : end });
  const { data: later, error } = useQuery<FeedPage>(
    "feed",
    isLive && seq > anchor ? { ...query, after: anchor } : undefined,
    seq,
  );
  if (!earlier.data) return <Problem error={earlier.error} />;

  const pages = later?.hasOlder ? [later] : [later, earlier.data];
  const events = [...new Map(pages.flatMap((page) => page?.events ?? []).map((event) => [event.seq, event])).values()];
  const oldest = events.at(-1);
  if (!oldest && pageEnd === undefined) return nothing;
  return (
    <div class="feed" key={pageEnd}>
      <Problem error={earlier.error ?? error} />
      {pageEnd !== undefined && <Button onClick={() => setPageEnd()}>Back to the newest</Button>}
      <ol>
        {events.map((event) => (
          <Row key={event.seq} event={event} isFound={filter.search.trim() !== ""} />
        ))}
      </ol>
      {oldest && pages.at(-1)?.hasOlder && <Button onClick={() => setPageEnd(oldest.seq - 1)}>Older</Button>}
    </div>
  );
}

interface FeedProps {
  noun: string;
  kinds: readonly [readonly [string, string], ...(readonly [string, string])[]];
  Row: Row;
  /** Says what will appear here. */
  hint: string;
}

function Feed({ noun, kinds, Row, hint }: FeedProps): VNode {
  const [filter, setFilter] = useState<Filter>({ types: kinds[0][0], member: "", search: "" });
  const set = (name: keyof Filter) => (value: string) => setFilter({ ...filter, [name]: value });
  const isFiltered = filter.search || filter.member || filter.types !== kinds[0][0];
  const nothing = isFiltered ? <Empty title="Nothing matches" /> : <Empty title={`No ${noun} yet`}>{hint}</Empty>;
  return (
    <>
      <div class="toolbar">
        <Search name={`Search ${noun}`} onChange={set("search")} />
        <MemberChoice onChange={set("member")} />
        <Choice name="Kind" options={kinds} onChange={set("types")} />
      </div>
      <Results key={`${filter.types} ${filter.member}`} filter={filter} Row={Row} nothing={nothing} />
    </>
  );
}

function MailRow({ event }: RowProps): VNode | null {
  if (!isMail(event)) return null;
  const task = taskOf(event);
  return (
    <li class="letter">
      <Avatar name={event.actor} />
      <header>
        <strong>{event.actor}</strong>
        <span class="muted">to {"broadcast" in event && event.broadcast ? "everyone" : listOf(event.to, 6)}</span>
        {event.type === "notice.sent" && <span class="tag">{label(event.kind.replaceAll("-", " "))}</span>}
        {task && <TaskLink id={task} />}
        <When time={event.time} />
      </header>
      <Prose text={event.type === "notice.sent" ? forPeople(event.content) : event.content} />
    </li>
  );
}

function EventRow({ event, isFound }: RowProps): VNode {
  const { replay } = useScene();
  const task = taskOf(event);
  return (
    <li class="event">
      <button type="button" class="seq" title="Replay the board as of this event" onClick={() => replay(event.seq)}>
        {event.seq}
      </button>
      <When time={event.time} />
      <strong>{event.actor}</strong>
      <span class="code">{event.type}</span>
      <div class="said">
        {task && <TaskLink id={task} />}
        <Expandable text={summaryOf(event)} isOpen={isFound} />
      </div>
    </li>
  );
}

const MAIL_KINDS = [
  ["message", "Messages"],
  ["notice", "Notices"],
  ["message,notice", "Messages and notices"],
] as const;

const EVENT_KINDS = [
  [BRIEF, "Main events"],
  ["", "All events"],
  ["task,change", "Tasks"],
  ["message,notice,mail", "Mail"],
  ["request", "Requests"],
  ["run,turn", "Runs and turns"],
  ["member,team", "Roster and settings"],
  ["workflow,step", "Workflows"],
] as const;

export function MailFeed(): VNode {
  const whose = useScene().isOperator ? "Everything that members write to each other" : "Mail from you and to you";
  return <Feed noun="mail" kinds={MAIL_KINDS} Row={MailRow} hint={`${whose} appears here.`} />;
}

export function EventFeed(): VNode {
  return <Feed noun="events" kinds={EVENT_KINDS} Row={EventRow} hint="Every change to the team appears here." />;
}
