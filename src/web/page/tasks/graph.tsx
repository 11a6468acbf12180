import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Card } from "../../../tools/board/frame.ts";
import type { TaskList } from "../../../tools/board/task-list.ts";
import { useQuery } from "../client.ts";
import { count } from "../format.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Button, Search } from "../ui/controls.tsx";
import { Empty, Status } from "../ui/parts.tsx";
import { Canvas } from "./canvas.tsx";
import { isFinished, NoTasks } from "./card.tsx";
import { byInterest, neighboursOf, shapeAround } from "./layout.ts";

const LEGEND = ["blocked", "pending", "planning", "in_progress", "in_review", "landing", "completed"];

/** The task with exactly that id, or else those whose id and title have every word. */
function findTasks(tasks: Card[], search: string): Card[] {
  const words = search.toLowerCase().match(/\S+/g) ?? [];
  const exact = tasks.filter(({ id }) => id.toLowerCase() === words.join(" "));
  const hasWords = ({ id, title }: Card): boolean =>
    words.every((word) => `${id} ${title}`.toLowerCase().includes(word));
  return exact.length > 0 ? exact : tasks.filter(hasWords);
}

/** A frame carries only the newest finished tasks. The others are fetched once, when `wantsAll`. */
function useTasks(wantsAll: boolean): Card[] {
  const { tasks, finished, at } = useScene();
  // Tasks that finish later come in frames, so the query need not follow them.
  const query = useMemo(
    () => (wantsAll && tasks.filter(isFinished).length < finished ? { finished, at } : undefined),
    [wantsAll, at],
  );
  const older = useQuery<TaskList>("tasks", query).data?.tasks;
  return useMemo(
    () => [...new Map([...(older?.filter(isFinished) ?? []), ...tasks].map((card) => [card.id, card])).values()],
    [older, tasks],
  );
}

export function Graph(): VNode {
  const { route, finished } = useScene();
  const { focus } = route;
  const [search, setSearch] = useState("");
  const isNarrowed = Boolean(search || focus);
  const tasks = useTasks(isNarrowed);
  const total = finished + tasks.filter((card) => !isFinished(card)).length;
  // The order is fixed when the view is chosen, or the drawing would change each time that a task moves.
  const order = useMemo(() => new Set<string>(), [search, focus]);
  const { cards, starts, shape, linked } = useMemo(() => {
    const cards = new Map(tasks.map((card) => [card.id, card]));
    const neighbours = neighboursOf(tasks);
    const wanted = search
      ? findTasks(tasks, search)
      : tasks.filter(({ id }) => (focus ? id === focus : neighbours.has(id)));
    const ids = new Set(byInterest(wanted).map(({ id }) => id));
    for (const id of ids) order.add(id);
    const starts = [...order].filter((id) => ids.has(id));
    return { cards, starts, shape: shapeAround(starts, cards, neighbours), linked: neighbours.size };
  }, [tasks, order]);

  if (total === 0 && !isNarrowed) return <NoTasks />;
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
          {shape.length < total && `${count(shape.length)} of `}
          {count(total, "task")}
        </span>
      </div>
      {!isNarrowed && shape.length < linked && (
        <p class="hint">
          These are the tasks nearest to the work that was under way when you opened this view. Find a task to see the
          graph around it.
        </p>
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
