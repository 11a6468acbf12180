import type { VNode } from "preact";
import { LEAD } from "../../../team/roster/state.ts";
import { act } from "../client.ts";
import { presentNames, useScene } from "../scene.ts";
import { Check, Field, Form } from "../ui/form.tsx";

export function Compose({ to = LEAD }: { to?: string }): VNode {
  const scene = useScene();
  const others = presentNames(scene).filter((name) => name !== scene.me.name);
  return (
    <Form
      title="Send a message"
      draft={`message to ${to}`}
      verb="Send"
      action={(typed, key) =>
        act("send_message", { to: typed("to"), content: typed("content"), quiet: !!typed("quiet"), key })
      }
    >
      <Field name="to" title="To" value={to} options={[...others.map((n) => [n, n] as const), ["*", "Everyone"]]} />
      <Field name="content" title="Message" rows={6} required />
      <Check name="quiet" title="Do not wake anyone for this" />
    </Form>
  );
}
