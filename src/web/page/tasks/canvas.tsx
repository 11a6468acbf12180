import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Card } from "../../../tools/board/frame.ts";
import { Button } from "../ui/controls.tsx";
import { isFinished, TaskCard } from "./card.tsx";
import { draw, NODE, type Shape } from "./layout.ts";

const ZOOM = { least: 0.3, readable: 0.75, most: 1.5, step: 1.25 };

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

interface CanvasProps {
  shape: Shape;
  cards: ReadonlyMap<string, Card>;
  /** Tasks to pick out. */
  marked: ReadonlySet<string>;
  /** The task to scroll to. */
  centre: string | undefined;
}

export function Canvas({ shape, cards, marked, centre }: CanvasProps): VNode {
  // The shape is compared as text, so that an unchanged one is not laid out again.
  const outline = JSON.stringify(shape);
  const { width, height, nodes, edges } = useMemo(() => draw(JSON.parse(outline)), [outline]);
  const [zoom, setZoom] = useState<number>();
  const [traced, trace] = useState<string>();
  const viewport = useRef<HTMLDivElement>(null);
  /** A point of the drawing to bring to the middle of the viewport, once. */
  const [target, aimAt] = useState<{ x: number; y: number }>();

  // The view follows a search, but not the work as it moves on.
  useLayoutEffect(() => {
    const { clientWidth = 0, clientHeight = 0 } = viewport.current ?? {};
    setZoom(zoom ?? clamp(Math.min(clientWidth / width, (clientHeight - 1) / height), ZOOM.readable, 1));
    const { x = 0, y = 0 } = nodes.find(({ id }) => id === centre) ?? {};
    aimAt({ x: x + NODE.width / 2, y: y + NODE.height / 2 });
  }, [centre]);

  const scale = zoom ?? 1;
  useLayoutEffect(() => {
    const view = viewport.current;
    if (view && target)
      view.scrollTo(target.x * scale - view.clientWidth / 2, target.y * scale - view.clientHeight / 2);
  }, [target]);

  function zoomBy(factor: number): void {
    const { scrollLeft = 0, scrollTop = 0, clientWidth = 0, clientHeight = 0 } = viewport.current ?? {};
    aimAt({ x: (scrollLeft + clientWidth / 2) / scale, y: (scrollTop + clientHeight / 2) / scale });
    setZoom(clamp(scale * factor, ZOOM.least, ZOOM.most));
  }

  function edgeClass(from: string, to: string): string {
    if (traced === from || traced === to) return "edge traced";
    const prerequisite = cards.get(from);
    return prerequisite && isFinished(prerequisite) ? "edge met" : "edge";
  }

  return (
    <div class="canvas">
      <div class="viewport" ref={viewport}>
        <svg width={width * scale} height={height * scale} viewBox={`0 0 ${width} ${height}`} aria-label="Dependencies">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerUnits="userSpaceOnUse"
            markerWidth="8"
            markerHeight="8"
          >
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {edges.map(({ from, to, path }) => (
            <path key={`${from} ${to}`} class={edgeClass(from, to)} d={path} marker-end="url(#arrow)" />
          ))}
          {nodes.map(({ id, x, y }) => {
            const card = cards.get(id);
            const pointing = { onPointerEnter: () => trace(id), onPointerLeave: () => trace(undefined) };
            return (
              <foreignObject
                key={id}
                class={marked.has(id) ? "node marked" : "node"}
                x={x}
                y={y}
                {...NODE}
                {...pointing}
              >
                {card && <TaskCard card={card} />}
              </foreignObject>
            );
          })}
        </svg>
      </div>
      <div class="buttons">
        <Button icon="minus" title="Zoom out" onClick={() => zoomBy(1 / ZOOM.step)} />
        <Button icon="plus" title="Zoom in" onClick={() => zoomBy(ZOOM.step)} />
      </div>
    </div>
  );
}
