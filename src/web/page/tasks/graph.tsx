import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Card } from "../../frame.ts";
import { count } from "../format.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Button, Search } from "../ui/controls.tsx";
import { Empty, Status } from "../ui/parts.tsx";
import { isFinished, matches, NoTasks, TaskCard } from "./card.tsx";
import { byInterest, draw, NODE, neighboursOf, type Shape, shapeAround } from "./layout.ts";

const ZOOMS = { least: 0.4, most: 1.2, step: 0.2 };
const LEGEND = ["blocked", "pending", "in_progress", "in_review", "completed"];

interface CanvasProps {
  shape: Shape;
  cards: ReadonlyMap<string, Card>;
  /** Tasks to pick out. */
  marked: ReadonlySet<string>;
  /** The task to scroll to when the drawing changes. */
  centre: string | undefined;
  zoom: number;
}

function Canvas({ shape, cards, marked, centre, zoom }: CanvasProps): VNode {
  const outline = JSON.stringify(shape);
  const { width, height, nodes, edges } = useMemo(() => draw(JSON.parse(outline)), [outline]);
  const centred = useRef<SVGForeignObjectElement>(null);
  useLayoutEffect(() => {
    centred.current?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [outline]);
  return (
    <div class="canvas">
      <svg width={width * zoom} height={height * zoom} viewBox={`0 0 ${width} ${height}`} aria-label="Dependencies">
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6">
          <path d="M0 0l8 4-8 4z" />
        </marker>
        {edges.map(({ from, to, path }) => {
          const prerequisite = cards.get(from);
          const isMet = prerequisite && isFinished(prerequisite);
          return <path key={`${from} ${to}`} class={isMet ? "edge met" : "edge"} d={path} marker-end="url(#arrow)" />;
        })}
        {nodes.map(({ id, x, y }) => {
          const card = cards.get(id);
          const kind = marked.has(id) ? "node marked" : "node";
          return (
            <foreignObject key={id} ref={id === centre ? centred : undefined} class={kind} x={x} y={y} {...NODE}>
              {card && <TaskCard card={card} />}
            </foreignObject>
          );
        })}
      </svg>
    </div>
  );
}

export function Graph(): VNode {
  const { tasks, route } = useScene();
  const [search, setSearch] = useState("");
  const [zoom, setZoom] = useState(1);
  const { focus } = route;
  const { cards, starts, shape, linked } = useMemo(() => {
    const cards = new Map(tasks.map((card) => [card.id, card]));
    const neighbours = neighboursOf(tasks);
    const isWanted = (card: Card): boolean =>
      search ? matches(card, search) : focus ? card.id === focus : neighbours.has(card.id);
    const starts = byInterest(tasks.filter(isWanted)).map(({ id }) => id);
    return { cards, starts, shape: shapeAround(starts, cards, neighbours), linked: neighbours.size };
  }, [tasks, search, focus]);

  const isNarrowed = Boolean(search || focus);
  if (tasks.length === 0 && !isNarrowed) return <NoTasks />;
  const zoomBy = (step: number): void => setZoom(Math.min(ZOOMS.most, Math.max(ZOOMS.least, zoom + step)));
  return (
    <>
      <div class="toolbar">
        <Search name="Find a task" onChange={setSearch} />
        {focus && (
          <Button icon="close" onClick={() => goTo({ focus: undefined })}>
            Around {focus}
          </Button>
        )}
        <span class="legend">
          {LEGEND.map((status) => (
            <Status key={status} of={status} />
          ))}
        </span>
        <span class="summary">
          {count(shape.length)} of {count(tasks.length, "task")}
          <Button kind="quiet" icon="minus" title="Zoom out" onClick={() => zoomBy(-ZOOMS.step)} />
          <Button kind="quiet" icon="plus" title="Zoom in" onClick={() => zoomBy(ZOOMS.step)} />
        </span>
      </div>
      {!isNarrowed && shape.length < linked && (
        <p class="hint">These are the tasks nearest to the work under way. Find a task to see the graph around it.</p>
      )}
      {shape.length > 0 ? (
        <Canvas shape={shape} cards={cards} marked={new Set(isNarrowed ? starts : [])} centre={starts[0]} zoom={zoom} />
      ) : isNarrowed ? (
        <Empty title="No task matches" />
      ) : (
        <Empty title="No task depends on another">Give a task a prerequisite, and both appear here.</Empty>
      )}
    </>
  );
}
