import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TaskStatus } from "../../../team/tasks/task.ts";
import type { Card } from "../../../tools/board/frame.ts";
import type { TaskList } from "../../../tools/board/task-list.ts";
import { useQuery } from "../client.ts";
import { count } from "../format.ts";
import { DeliveryBar } from "../review/merge.tsx";
import { useScene } from "../scene.ts";
import { Button, MemberChoice, Search } from "../ui/controls.tsx";
import { Problem, Status } from "../ui/parts.tsx";
import { isFinished, NoTasks, TaskCard } from "./card.tsx";

const CARDS_AT_A_TIME = 30;

interface Stage {
  title: string;
  statuses: [TaskStatus, ...TaskStatus[]];
}

const STAGES: Stage[] = [
  { title: "Blocked", statuses: ["blocked"] },
  { title: "Ready", statuses: ["pending"] },
  { title: "In progress", statuses: ["in_progress", "planning"] },
  { title: "In review", statuses: ["in_review", "landing"] },
  { title: "Done", statuses: ["completed", "cancelled"] },
];

/** Open tasks in the order they will be taken, and finished ones newest first. */
function inOrder(a: Card, b: Card): number {
  if (!isFinished(a) || a.updated_at === b.updated_at) return a.created_seq - b.created_seq;
  return a.updated_at < b.updated_at ? 1 : -1;
}

interface ColumnProps {
  stage: Stage;
  cards: Card[];
  open: ReadonlySet<string>;
  /** For a column whose cards are not all loaded: how many there are, and how to ask for more. */
  paging?: { total: number; onMore(wanted: number): void };
}

function Column({ stage, cards, open, paging }: ColumnProps): VNode {
  const [shown, setShown] = useState(CARDS_AT_A_TIME);
  const own = useMemo(
    () => cards.filter(({ status }) => stage.statuses.includes(status)).sort(inOrder),
    [cards, stage],
  );
  const total = paging?.total ?? own.length;
  function showMore(): void {
    setShown(shown * 2);
    paging?.onMore(shown * 2);
  }
  return (
    <section class="column" data-status={stage.statuses[0]} aria-label={stage.title}>
      <h3>
        <Status of={stage.statuses[0]}>{stage.title}</Status>
        <span class="count">{count(total)}</span>
      </h3>
      <div class="cards">
        {own.slice(0, shown).map((card) => (
          <TaskCard
            key={card.id}
            card={card}
            waitsFor={card.status === "blocked" ? card.depends_on.filter((id) => open.has(id)) : []}
          />
        ))}
        {total > shown && (
          <Button kind="quiet" onClick={showMore}>
            Show more ({count(total - shown)} left)
          </Button>
        )}
      </div>
    </section>
  );
}

export function Columns(): VNode {
  const { tasks, finished, seq, at } = useScene();
  const [search, setSearch] = useState("");
  const [member, setMember] = useState("");
  const [wanted, setWanted] = useState(CARDS_AT_A_TIME);
  const open = useMemo(() => new Set(tasks.filter((card) => !isFinished(card)).map(({ id }) => id)), [tasks]);
  const isFiltered = search.trim() !== "" || member !== "";
  const lacksCards = Math.min(wanted, finished) > tasks.length - open.size;
  const query = isFiltered || lacksCards ? { search, member, finished: wanted, at } : undefined;
  const { data, error } = useQuery<TaskList>("tasks", query, seq);
  const list = data ?? { tasks, finished };
  const all = open.size + finished;
  if (all === 0 && !isFiltered) return <NoTasks />;
  const matching = list.finished + list.tasks.filter((card) => !isFinished(card)).length;
  const paging = { total: list.finished, onMore: setWanted };
  return (
    <>
      <div class="toolbar">
        <Search name="Search tasks" onChange={setSearch} />
        <MemberChoice onChange={setMember} />
        <span class="summary">
          {isFiltered ? `${count(matching)} of ${count(all, "task")}` : `${count(finished)} of ${count(all)} done`}
          {!isFiltered && <progress aria-label="Tasks done" value={finished} max={all} />}
        </span>
      </div>
      <DeliveryBar />
      <Problem error={error} />
      <div class="columns">
        {STAGES.map((stage) => (
          <Column
            key={stage.title}
            stage={stage}
            cards={list.tasks}
            open={open}
            paging={stage.statuses[0] === "completed" ? paging : undefined}
          />
        ))}
      </div>
    </>
  );
}
