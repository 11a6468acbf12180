import type { ComponentChildren, VNode } from "preact";
import { excerpt } from "../../../team/text.ts";
import { explain } from "../client.ts";
import { label, moment, plain } from "../format.ts";
import { linkTo } from "../route.ts";

const HUES = 8;

/** A task's, a member's or the link's state. The stylesheet gives each its colour. */
export function Status({ of, children }: { of: string; children?: ComponentChildren }): VNode {
  return (
    <span class="status" data-status={of}>
      {children ?? label(of)}
    </span>
  );
}

/** A name always gets the same colour. */
export function Avatar({ name }: { name: string }): VNode {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0) % HUES;
  return <span class="avatar" data-hue={hue} data-initial={name[0]} />;
}

export function Who({ name }: { name: string }): VNode {
  return (
    <span class="who">
      <Avatar name={name} />
      {name}
    </span>
  );
}

export function When({ time }: { time: string }): VNode {
  return <time dateTime={time}>{moment(time)}</time>;
}

/** Someone's text, exactly as written. */
export function Prose({ text, isCode }: { text: string; isCode?: boolean }): VNode {
  return <p class={isCode ? "prose code" : "prose"}>{plain(text)}</p>;
}

const LINE_LENGTH = 160;

/** Someone's text, cut to a line or two until it is opened. */
export function Expandable({ text, isOpen, isCode }: { text: string; isOpen?: boolean; isCode?: boolean }): VNode {
  if (text.length <= LINE_LENGTH && !text.includes("\n")) return <Prose text={text} isCode={isCode} />;
  return (
    <details class="expandable" open={isOpen}>
      <summary class={isCode ? "code" : undefined}>
        <span>{plain(excerpt(text, LINE_LENGTH))}</span>
      </summary>
      <Prose text={text} isCode={isCode} />
    </details>
  );
}

export function TaskLink({ id }: { id: string }): VNode {
  return (
    <a class="id" href={linkTo({ task: id, member: undefined, review: undefined })}>
      {id}
    </a>
  );
}

export function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A part that is left out while its text is empty. */
export function Text({ title, text }: { title: string; text: string }): VNode | null {
  return text ? (
    <Part title={title}>
      <Prose text={text} />
    </Part>
  ) : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function Problem({ error }: { error: unknown }): VNode | null {
  return error ? (
    <p class="callout problem" role="alert">
      {explain(error)}
    </p>
  ) : null;
}
