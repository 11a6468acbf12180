import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { LEAD } from "../../../team/roster/state.ts";
import { act } from "../client.ts";
import { presentNames, useScene } from "../scene.ts";
import { Check, Field, Form } from "../ui/dialog.tsx";

export function Compose({ to = LEAD }: { to?: string }): VNode {
  const scene = useScene();
  // If the answer is lost and the person sends again, the message is still stored once.
  const [key] = useState(() => crypto.randomUUID());
  const others = presentNames(scene).filter((name) => name !== scene.me.name);
  return (
    <Form
      title="Send a message"
      verb="Send"
      action={(typed) =>
        act("send_message", { to: typed("to"), content: typed("content"), quiet: !!typed("quiet"), key })
      }
    >
      <Field name="to" title="To" value={to} options={[...others.map((n) => [n, n] as const), ["*", "Everyone"]]} />
      <Field name="content" title="Message" rows={6} required />
      <Check name="quiet" title="Do not wake anyone for this" />
    </Form>
  );
}
