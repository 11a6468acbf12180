import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Card } from "../../frame.ts";
import { count } from "../format.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Button, Search } from "../ui/controls.tsx";
import { Empty, Status } from "../ui/parts.tsx";
import { Canvas } from "./canvas.tsx";
import { matches, NoTasks } from "./card.tsx";
import { byInterest, neighboursOf, shapeAround } from "./layout.ts";

const LEGEND = ["blocked", "pending", "planning", "in_progress", "in_review", "completed"];

export function Graph(): VNode {
  const { tasks, route } = useScene();
  const [search, setSearch] = useState("");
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
          {shape.length < tasks.length && `${count(shape.length)} of `}
          {count(tasks.length, "task")}
        </span>
      </div>
      {!isNarrowed && shape.length < linked && (
        <p class="hint">These are the tasks nearest to the work under way. Find a task to see the graph around it.</p>
      )}
      {shape.length > 0 ? (
        <Canvas shape={shape} cards={cards} marked={new Set(isNarrowed ? starts : [])} centre={starts[0]} />
      ) : isNarrowed ? (
        <Empty title="No task matches" />
      ) : (
        <Empty title="No task depends on another">Give a task a prerequisite, and both appear here.</Empty>
      )}
    </>
  );
}
