import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Transcript, TranscriptEntry } from "../../../agents/transcript.ts";
import { act, useQuery, useTicks } from "../client.ts";
import { dotted, label, spending } from "../format.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Check, Field, RepeatingForm, type Typed } from "../ui/form.tsx";
import { Empty, Expandable, Problem, Prose, Status, TaskLink, When } from "../ui/parts.tsx";

const REFRESH_MS = 400;
const FIRST_BYTES = 48 * 1024;
const TITLES: Record<string, string> = { mail: "Is told", gets: "Result", fails: "Error" };

function Entry({ entry: { time, label: kind, text } }: { entry: TranscriptEntry }): VNode {
  return (
    <li data-kind={kind}>
      <strong>{TITLES[kind] ?? label(kind)}</strong>
      <When time={time} />
      {text &&
        (kind === "gets" ? (
          <Expandable text={text} isCode />
        ) : (
          <Prose text={text} isCode={/^(runs|fails|asks)$/.test(kind)} />
        ))}
    </li>
  );
}

function Entries({ member }: { member: string }): VNode {
  const { time } = useScene();
  const [bytes, setBytes] = useState(FIRST_BYTES);
  const { data, error } = useQuery<Transcript>("transcript", { member, bytes }, useTicks(REFRESH_MS));
  const entries = (data?.entries ?? [])
    .filter((entry) => !time || Date.parse(entry.time) <= Date.parse(time))
    .filter(({ label, text }) => text || label !== "gets");
  const firstAt = new Map(entries.map(({ time }, index) => [time, index] as const).reverse());
  // An entry has no id. Its time and its place within that second stay the same as the log grows.
  const keyOf = ({ time }: TranscriptEntry, index: number): string => `${time} ${index - (firstAt.get(time) ?? 0)}`;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <div class="transcript" role="log" aria-label={`${member}'s transcript`} tabIndex={0}>
        <div>
          {data?.hasEarlier && <Button onClick={() => setBytes(bytes * 4)}>Show earlier</Button>}
          <ol>
            {entries.map((entry, index) => (
              <Entry key={keyOf(entry, index)} entry={entry} />
            ))}
          </ol>
          {data && entries.length === 0 && (
            <Empty title="Nothing yet">A transcript is kept on the machine that launched the teammate.</Empty>
          )}
        </div>
      </div>
      <Problem error={error} />
    </>
  );
}

function SteeringBox({ name }: { name: string }): VNode {
  const send = (typed: Typed, key: string): Promise<string> =>
    typed("interrupt")
      ? act("interrupt_member", { name, message: typed("content") })
      : act("send_message", { to: name, content: typed("content"), key });
  return (
    <RepeatingForm draft={`steer ${name}`} verb="Send" action={send}>
      <Field name="content" title={`Tell ${name}`} rows={2} required />
      <Check name="interrupt" title="Interrupt its turn first" />
    </RepeatingForm>
  );
}

/** What a launched teammate says and does, as it happens. */
export function TranscriptDrawer({ name }: { name: string }): VNode {
  const { members, canAct } = useScene();
  const member = members.find((each) => each.name === name);
  return (
    <Dialog kind="drawer" title={name} onClose={() => goTo({ member: undefined })}>
      <div class="watching">
        {member && (
          <p class="facts">
            <Status of={member.status} />
            <span class="muted">{dotted(member.cli, member.model, spending(member))}</span>
            {member.tasks.map((id) => (
              <TaskLink key={id} id={id} />
            ))}
          </p>
        )}
        <Entries member={name} />
        {canAct && member && member.status !== "shut_down" && <SteeringBox name={name} />}
        <p class="hint">
          To take over its conversation in your terminal: <code>crewline attach {name}</code>
        </p>
      </div>
    </Dialog>
  );
}
