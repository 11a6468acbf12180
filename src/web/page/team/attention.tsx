import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MailEvent } from "../../../team/mail/state.ts";
import type { Need } from "../../../team/report/needs.ts";
import type { Request } from "../../../team/requests/state.ts";
import type { Card } from "../../../tools/board/frame.ts";
import { act } from "../client.ts";
import { count } from "../format.ts";
import { OpenMerge } from "../review/merge.tsx";
import { goTo } from "../route.ts";
import { presentNames, useScene } from "../scene.ts";
import { TaskActions } from "../tasks/actions.tsx";
import { Button, Does, Opens } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Prose, TaskLink, When } from "../ui/parts.tsx";
import { forPeople } from "../wording.ts";
import { Compose } from "./compose.tsx";
import { fitsOnCard, RequestActions, RequestFacts } from "./requests.tsx";

const MOST_OF_A_KIND = 20;
const SETTLE_MS = 500;

interface ItemProps {
  kind: string;
  from: string | null;
  task?: string;
  time?: string;
  text: string;
  /** The card shows all of the text, however narrow it is. */
  isWhole?: boolean;
  /** Goes below the text. */
  more?: ComponentChildren;
  children?: ComponentChildren;
}

function Item({ kind, from, task, time, text, isWhole, more, children }: ItemProps): VNode {
  return (
    <li class={isWhole ? "waiting whole" : "waiting"}>
      <header>
        <strong>{kind}</strong>
        {from && <span class="from">from {from}</span>}
        {task && <TaskLink id={task} />}
        {time && <When time={time} />}
      </header>
      <div>
        <Prose text={text} isCode={kind === "Permission"} />
        {more}
      </div>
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
    <Item
      kind={REQUEST_KINDS[kind]}
      from={kind === "question" ? null : member}
      task={task_id}
      time={time}
      text={text}
      isWhole={fitsOnCard(request)}
      more={<RequestFacts request={request} />}
    >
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

const NEED_KINDS: Partial<Record<Need["kind"], string>> = { trouble: "Held up", stall: "Stalled", merge: "Merge" };

/** A need that has no request, task or message of its own. */
function NeedItem({ need: { kind, text, member, task_id, command } }: { need: Need }): VNode {
  const isLaunched = useScene().members.some(({ name, cli }) => name === member && cli);
  const isRemedy = command?.startsWith("crewline init");
  return (
    <Item
      kind={NEED_KINDS[kind] ?? ""}
      from={null}
      task={task_id}
      text={isRemedy ? `${text}. To raise it: ${command}` : text}
    >
      {isLaunched && <Button onClick={() => goTo({ member })}>Transcript</Button>}
      {kind === "merge" ? (
        <OpenMerge />
      ) : (
        <Opens dialog={<Compose to={member} />}>Message {member ?? "the lead"}</Opens>
      )}
    </Item>
  );
}

/** Mail is read in order, so marking one message marks those before it too. */
function MailItem({ mail, position }: { mail: MailEvent; position: number }): VNode {
  const canReply = presentNames(useScene()).includes(mail.actor) && mail.type === "message.sent";
  const about = mail.type === "notice.sent" ? { kind: "Notice", from: null, task: mail.task_id } : undefined;
  return (
    <Item
      kind="Mail"
      from={mail.actor}
      {...about}
      time={mail.time}
      text={about ? forPeople(mail.content) : mail.content}
    >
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
  const { me, team, inbox, unread, isOperator } = scene;
  const others = scene.needs.filter(({ kind }) => kind in NEED_KINDS);
  const requests = isOperator ? scene.requests.filter((r) => r.kind === "question" || r.member !== me.name) : [];
  const tasks = scene.needs
    .filter(({ kind }) => kind === "review" || kind === "task")
    .flatMap(({ task_id }) => scene.tasks.find(({ id }) => id === task_id) ?? []);
  const total = requests.length + others.length + tasks.length + unread;
  const shown =
    Math.min(requests.length, MOST_OF_A_KIND) + others.length + Math.min(tasks.length, MOST_OF_A_KIND) + inbox.length;

  useEffect(() => {
    document.title = `${total > 0 ? `(${total}) ` : ""}${team} · Crewline`;
  }, [total, team]);

  return (
    <section class="attention" aria-label="Waiting for you" tabIndex={-1}>
      {total === 0 ? (
        <p class="all-clear">
          <Icon name="check" /> {scene.at === undefined ? "Nothing is waiting for you." : "Nothing was waiting then."}
        </p>
      ) : (
        <>
          <h2>
            Waiting for you <span class="count urgent">{count(total)}</span>
            {shown < total && <span class="count">The first {shown} are shown</span>}
          </h2>
          <ul>
            {requests.slice(0, MOST_OF_A_KIND).map((request, position) => (
              <RequestItem key={request.id} request={request} position={position} />
            ))}
            {others.map((need) => (
              <NeedItem key={need.id} need={need} />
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
