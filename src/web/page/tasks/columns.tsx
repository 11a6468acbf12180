import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TaskStatus } from "../../../team/tasks/task.ts";
import type { Card } from "../../frame.ts";
import { count } from "../format.ts";
import { useScene } from "../scene.ts";
import { Button, MemberChoice, Search } from "../ui/controls.tsx";
import { Status } from "../ui/parts.tsx";
import { isFinished, matches, NoTasks, TaskCard } from "./card.tsx";

const CARDS_AT_A_TIME = 30;

interface Stage {
  title: string;
  statuses: [TaskStatus, ...TaskStatus[]];
}

const STAGES: Stage[] = [
  { title: "Blocked", statuses: ["blocked"] },
  { title: "Ready", statuses: ["pending"] },
  { title: "In progress", statuses: ["in_progress", "planning"] },
  { title: "In review", statuses: ["in_review"] },
  { title: "Done", statuses: ["completed", "cancelled"] },
];

/** Open tasks in the order they will be taken, and finished ones newest first. */
function inOrder(a: Card, b: Card): number {
  if (!isFinished(a) || a.updated_at === b.updated_at) return a.created_seq - b.created_seq;
  return a.updated_at < b.updated_at ? 1 : -1;
}

function Column({ stage, cards, open }: { stage: Stage; cards: Card[]; open: ReadonlySet<string> }): VNode {
  const [shown, setShown] = useState(CARDS_AT_A_TIME);
  const own = useMemo(
    () => cards.filter(({ status }) => stage.statuses.includes(status)).sort(inOrder),
    [cards, stage],
  );
  return (
    <section class="column" data-status={stage.statuses[0]} aria-label={stage.title}>
      <h3>
        <Status of={stage.statuses[0]}>{stage.title}</Status>
        <span class="count">{count(own.length)}</span>
      </h3>
      <div class="cards">
        {own.slice(0, shown).map((card) => (
          <TaskCard
            key={card.id}
            card={card}
            waitsFor={card.status === "blocked" ? card.depends_on.filter((id) => open.has(id)) : []}
          />
        ))}
        {own.length > shown && (
          <Button kind="quiet" onClick={() => setShown(shown * 2)}>
            Show more ({count(own.length - shown)} left)
          </Button>
        )}
      </div>
    </section>
  );
}

export function Columns(): VNode {
  const { tasks } = useScene();
  const [search, setSearch] = useState("");
  const [member, setMember] = useState("");
  const open = useMemo(() => new Set(tasks.filter((card) => !isFinished(card)).map(({ id }) => id)), [tasks]);
  const cards = useMemo(
    () => tasks.filter((card) => (!member || card.assignee === member) && (!search || matches(card, search))),
    [tasks, search, member],
  );
  const isFiltered = search !== "" || member !== "";
  if (tasks.length === 0 && !isFiltered) return <NoTasks />;
  const done = tasks.length - open.size;
  return (
    <>
      <div class="toolbar">
        <Search name="Search tasks" onChange={setSearch} />
        <MemberChoice onChange={setMember} />
        <span class="summary">
          {isFiltered
            ? `${count(cards.length)} of ${count(tasks.length, "task")}`
            : `${count(done)} of ${count(tasks.length)} done`}
          {!isFiltered && <progress aria-label="Tasks done" value={done} max={tasks.length} />}
        </span>
      </div>
      <div class="columns">
        {STAGES.map((stage) => (
          <Column key={stage.title} stage={stage} cards={cards} open={open} />
        ))}
      </div>
    </>
  );
}
