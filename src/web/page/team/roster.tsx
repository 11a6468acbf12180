import type { VNode } from "preact";
import type { MemberView } from "../../../tools/list-members.ts";
import { count, dotted, label, plain, spending } from "../format.ts";
import { linkTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Opens } from "../ui/controls.tsx";
import { Avatar, Status, TaskLink } from "../ui/parts.tsx";
import { Compose } from "./compose.tsx";
import { Launch } from "./launch.tsx";
import { Steering, StopTeam } from "./steering.tsx";

const TASKS_SHOWN = 2;

function Presence({ member }: { member: MemberView }): VNode | null {
  const { me, at } = useScene();
  if (member.name === me.name) return <span class="muted">You</span>;
  if (member.status === "shut_down" || member.cli) return <Status of={member.status} />;
  if (member.human) return <span class="muted">Person</span>;
  // The journal does not record when a client that joined by itself was connected.
  return at === undefined ? <Status of={member.status} /> : null;
}

function MemberCard({ member }: { member: MemberView }): VNode {
  const { me, tasks: cards, isOperator } = useScene();
  const { name, cli, model, description, activity, error, tasks, unread, status } = member;
  const isMe = name === me.name;
  const mail = unread > 0 && !isMe && `${count(unread)} unread`;
  const about = cli && dotted(cli, model, mail);
  const figures = cli ? spending(member) : !isMe && dotted(label(member.role), mail);
  return (
    <li class="member" aria-label={name}>
      <header>
        <Avatar name={name} />
        <h3>
          {cli && isOperator ? (
            <a href={linkTo({ member: name })} title="Open the transcript">
              {name}
            </a>
          ) : (
            name
          )}
        </h3>
        <Presence member={member} />
      </header>
      {about && <p class="muted">{about}</p>}
      {description && <p class="muted">{plain(description)}</p>}
      {error && <p class="error">{plain(error)}</p>}
      {activity && (
        <p class="activity code" title={activity}>
          {plain(activity)}
        </p>
      )}
      {tasks.slice(0, TASKS_SHOWN).map((id) => (
        <p key={id} class="holds">
          <TaskLink id={id} />
          <span>{plain(cards.find((card) => card.id === id)?.title ?? "")}</span>
        </p>
      ))}
      {tasks.length > TASKS_SHOWN && <p class="muted">and {tasks.length - TASKS_SHOWN} more</p>}
      <footer>
        <span class="muted">{figures}</span>
        <Steering member={member} />
        {!isMe && status !== "shut_down" && (
          <Opens kind="quiet" icon="mail" title={`Message ${name}`} dialog={<Compose to={name} />} />
        )}
      </footer>
    </li>
  );
}

function MemberList({ members }: { members: MemberView[] }): VNode {
  return (
    <ul>
      {members.map((member) => (
        <MemberCard key={member.name} member={member} />
      ))}
    </ul>
  );
}

export function Roster(): VNode {
  const { members, isOperator } = useScene();
  const present = members.filter(({ status }) => status !== "shut_down");
  const gone = members.filter(({ status }) => status === "shut_down");
  return (
    <aside class="roster" aria-label="Team">
      <header>
        <h2>
          Team <span class="count">{present.length}</span>
        </h2>
        <StopTeam />
        {isOperator && <Opens kind="quiet" icon="plus" title="Launch a teammate" dialog={<Launch />} />}
      </header>
      <MemberList members={present.toSorted((a, b) => Number(a.human) - Number(b.human))} />
      {isOperator && !present.some(({ role }) => role === "teammate") && (
        <p class="hint">
          No teammates yet. Launch one with +, ask the lead for some, or run <code>crewline invite</code>.
        </p>
      )}
      {gone.length > 0 && (
        <details>
          <summary>{gone.length} shut down</summary>
          <MemberList members={gone} />
        </details>
      )}
    </aside>
  );
}
