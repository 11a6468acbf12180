import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MailEvent } from "../../../team/mail/state.ts";
import type { Request } from "../../../team/requests/state.ts";
import type { Card } from "../../frame.ts";
import { act } from "../client.ts";
import { count } from "../format.ts";
import { presentNames, useScene } from "../scene.ts";
import { isMineToJudge, TaskActions } from "../tasks/actions.tsx";
import { Does, Opens } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Prose, TaskLink, When } from "../ui/parts.tsx";
import { Compose } from "./compose.tsx";
import { RequestActions } from "./requests.tsx";

const MOST_OF_A_KIND = 20;
const SETTLE_MS = 500;

interface ItemProps {
  kind: string;
  from: string | null;
  task?: string;
  time: string;
  text: string;
  children: ComponentChildren;
}

function Item({ kind, from, task, time, text, children }: ItemProps): VNode {
  return (
    <li class="waiting">
      <header>
        <strong>{kind}</strong>
        {from && <span class="from">from {from}</span>}
        {task && <TaskLink id={task} />}
        <When time={time} />
      </header>
      <Prose text={text} isCode={kind === "Permission"} />
      <footer class="buttons">{children}</footer>
    </li>
  );
}

const REQUEST_KINDS = { permission: "Permission", plan: "Plan", question: "Question" };

function RequestItem({ request, position }: { request: Request; position: number }): VNode {
  // A request that has just slid under the pointer must not take a click that was meant for the one before it.
  const [settledAt, settle] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => settle(position), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [position]);
  const { kind, member, task_id, time, text } = request;
  return (
    <Item kind={REQUEST_KINDS[kind]} from={member} task={task_id} time={time} text={text}>
      <RequestActions request={request} isMoving={settledAt !== position} />
    </Item>
  );
}

function TaskItem({ card }: { card: Card }): VNode {
  const kind = card.status !== "in_review" ? "Your task" : card.escalated ? "Escalation" : "Review";
  const from = card.status === "in_review" ? card.assignee : null;
  return (
    <Item kind={kind} from={from} task={card.id} time={card.updated_at} text={card.title}>
      <TaskActions task={card} />
    </Item>
  );
}

/** Mail is read in order, so marking one message marks those before it too. */
function MailItem({ mail, position }: { mail: MailEvent; position: number }): VNode {
  const canReply = presentNames(useScene()).includes(mail.actor) && mail.type === "message.sent";
  const about = mail.type === "notice.sent" ? { kind: "Notice", from: null, task: mail.task_id } : undefined;
  return (
    <Item kind="Mail" from={mail.actor} {...about} time={mail.time} text={mail.content}>
      {canReply && <Opens dialog={<Compose to={mail.actor} />}>Reply</Opens>}
      <Does action={() => act("mark_read", { through: mail.seq })}>
        {position === 0 ? "Mark read" : `Mark these ${position + 1} read`}
      </Does>
    </Item>
  );
}

/** All that waits for the person, with what holds up a teammate first. */
export function Attention(): VNode {
  const scene = useScene();
  const { me, team, inbox, isOperator } = scene;
  const requests = isOperator ? scene.requests.filter((r) => r.kind === "question" || r.member !== me.name) : [];
  const isMyWork = ({ id, assignee, status }: Card): boolean =>
    assignee === me.name &&
    (status === "in_progress" || (status === "planning" && !scene.requests.some(({ task_id }) => task_id === id)));
  const tasks = scene.tasks.filter((card) => isMineToJudge(scene, card) || isMyWork(card));
  const total = requests.length + tasks.length + inbox.length;

  useEffect(() => {
    document.title = `${total > 0 ? `(${total}) ` : ""}${team} · Crewline`;
  }, [total, team]);

  return (
    <section class="attention" aria-label="Waiting for you">
      {total === 0 ? (
        <p class="all-clear">
          <Icon name="check" /> {scene.at === undefined ? "Nothing is waiting for you." : "No request was open then."}
        </p>
      ) : (
        <>
          <h2>
            Waiting for you <span class="count urgent">{count(total)}</span>
          </h2>
          <ul>
            {requests.slice(0, MOST_OF_A_KIND).map((request, position) => (
              <RequestItem key={request.id} request={request} position={position} />
            ))}
            {tasks.slice(0, MOST_OF_A_KIND).map((card) => (
              <TaskItem key={`task ${card.id}`} card={card} />
            ))}
            {inbox.map((mail, position) => (
              <MailItem key={mail.seq} mail={mail} position={position} />
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
