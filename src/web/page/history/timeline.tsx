import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Stint, Timeline } from "../../../tools/board/work-log.ts";
import { useQuery, useTicks } from "../client.ts";
import { count, dotted, duration, label, moment, plain } from "../format.ts";
import { linkTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Choice } from "../ui/controls.tsx";
import { Empty, Problem, Status, TaskLink, Who } from "../ui/parts.tsx";

const ROW = 30;
const MOST_LISTED = 100;
/** Work under way grows without any event. */
const REFRESH_MS = 5_000;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const PERIODS = [
  ["", "All time"],
  ["15", "Last 15 minutes"],
  ["60", "Last hour"],
  ["1440", "Last day"],
] as const;

/** Puts each stint in the first row that is free by then. */
function rowsOf(stints: Stint[]): Stint[][] {
  const rows: Stint[][] = [];
  for (const stint of stints) {
    const row = rows.find((each) => (each.at(-1)?.end ?? 0) <= stint.start);
    if (row) row.push(stint);
    else rows.push([stint]);
  }
  return rows;
}

function Bar({ stint, row, share }: { stint: Stint; row: number; share(time: number): number }): VNode {
  const { id, title, status, start, end } = stint;
  const width = Math.max(share(end) - share(start), 1);
  const summary = dotted(`${id} ${title}`, label(status), duration(end - start));
  return (
    <foreignObject x={`${Math.min(share(start), 100 - width)}%`} y={row * ROW} width={`${width}%`} height={ROW}>
      <a href={linkTo({ task: id })} class="bar" data-status={status} title={summary} aria-label={summary}>
        {width > 3 && <span>{dotted(duration(end - start), plain(title))}</span>}
      </a>
    </foreignObject>
  );
}

/** Gives the times that a short bar has no space for. */
function Longest({ stints }: { stints: Stint[] }): VNode {
  const longest = stints.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, MOST_LISTED);
  return (
    <ul class="rows" aria-label="Longest first">
      {longest.map(({ seq, id, title, member, status, start, end }) => (
        <li key={seq}>
          <strong class="length">{duration(end - start)}</strong>
          <TaskLink id={id} />
          <span class="grow">{plain(title)}</span>
          <Who name={member} />
          <Status of={status} />
        </li>
      ))}
    </ul>
  );
}

function Chart({ stints, from }: Timeline): VNode {
  const length = Math.max(...stints.map(({ end }) => end - from), 1);
  const share = (time: number): number => (Math.max(time - from, 0) / length) * 100;
  const lanes = useScene()
    .members.map(({ name }) => ({ name, rows: rowsOf(stints.filter(({ member }) => member === name)) }))
    .filter(({ rows }) => rows.length > 0);
  return (
    <div class="timeline">
      <div class="axis">
        {TICKS.map((tick) => (
          <span key={tick}>{moment(from + tick * length)}</span>
        ))}
      </div>
      {lanes.map(({ name, rows }) => (
        <div key={name} class="lane">
          <Who name={name} />
          <svg width="100%" height={rows.length * ROW} aria-label={`${name}'s work`}>
            {rows.flatMap((stints, row) =>
              stints.map((stint) => <Bar key={stint.seq} stint={stint} row={row} share={share} />),
            )}
          </svg>
        </div>
      ))}
      <Longest stints={stints} />
    </div>
  );
}

export function TimelineView(): VNode {
  const { at, seq } = useScene();
  const [minutes, setMinutes] = useState("");
  const refreshes = useTicks(REFRESH_MS);
  const { data, error } = useQuery<Timeline>("timeline", { at, minutes }, seq + refreshes);
  return (
    <>
      <div class="toolbar">
        <Choice name="Period" options={PERIODS} onChange={setMinutes} />
        <span class="legend">
          <Status of="planning" />
          <Status of="in_progress" />
          <Status of="in_review" />
          <Status of="landing" />
        </span>
      </div>
      <Problem error={error} />
      {!!data?.omitted && (
        <p class="hint">Replay to an earlier event to see the {count(data.omitted)} bars before these.</p>
      )}
      {data &&
        (data.stints.length > 0 ? (
          <Chart {...data} />
        ) : (
          <Empty title="No work in this period">Each task that a member takes appears here as a bar.</Empty>
        ))}
    </>
  );
}
