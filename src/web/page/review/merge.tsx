import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { undeliveredText } from "../../../team/report/delivery.ts";
import type { Patch } from "../../../tools/board/diffs.ts";
import { act, useQuery } from "../client.ts";
import { plain } from "../format.ts";
import { goTo, linkTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Check, DraftForm, Field, type Typed } from "../ui/form.tsx";
import { Empty, Part, Problem, Status, TaskLink } from "../ui/parts.tsx";
import { Diff } from "./diff.tsx";

const close = (): void => goTo({ merge: undefined });

export function OpenMerge(): VNode {
  return (
    <Button kind="primary" icon="changes" disabled={!useScene().canAct} onClick={() => goTo({ merge: "all" })}>
      Review and merge
    </Button>
  );
}

/** The landing queue, and what has landed. Once the job is over, the merge is among what waits for the person. */
export function DeliveryBar(): VNode | null {
  const { delivery, needs, isOperator } = useScene();
  const showsLanded = delivery.undelivered.length > 0 && !needs.some(({ kind }) => kind === "merge");
  if (delivery.landing.length === 0 && !showsLanded) return null;
  return (
    <section class="delivery" aria-label="Team branch">
      {delivery.landing.length > 0 && (
        <>
          <Status of="landing">Landing, in this order:</Status>
          {delivery.landing.map((id) => (
            <TaskLink key={id} id={id} />
          ))}
        </>
      )}
      {showsLanded && <span class="muted grow">{undeliveredText(delivery)}.</span>}
      {showsLanded && isOperator && <OpenMerge />}
    </section>
  );
}

function Change(): VNode {
  const { data, error } = useQuery<Patch>("undelivered", {});
  return (
    <section aria-label="Change">
      <Problem error={error} />
      {data && <Diff diff={data.diff ?? ""} />}
    </section>
  );
}

function Undelivered(): VNode {
  const { delivery, tips: seen, tasks } = useScene();
  const { undelivered, into } = delivery;
  const [firstSeen] = useState(seen.join());
  async function merge(typed: Typed): Promise<string> {
    const message = typed("message");
    const outcome = await act("merge_work", { seen, squash: !!typed("squash") || !!message.trim(), message });
    close();
    return outcome;
  }
  return (
    <div class="review">
      <aside class="details">
        {seen.join() !== firstSeen && (
          <p class="callout" role="alert">
            The team's branch has moved while you had this open. You are now looking at all of it.
          </p>
        )}
        <Part title="Landed tasks">
          <ul class="rows">
            {undelivered.map((id) => (
              <li key={id}>
                <a class="id" href={linkTo({ review: id })}>
                  {id}
                </a>
                <span class="grow">{plain(tasks.find((card) => card.id === id)?.title ?? "")}</span>
              </li>
            ))}
          </ul>
        </Part>
      </aside>
      <Change key={seen.join()} />
      <DraftForm draft="merge" verb={`Merge into ${into}`} action={merge}>
        <Check name="squash" title="Squash into one commit" />
        <Field name="message" title="Commit message" hint="Optional. With one, the commits are squashed" rows={2} />
      </DraftForm>
    </div>
  );
}

/** All that has landed and is not on the person's branch, as one change. */
export function MergePage(): VNode {
  return (
    <Dialog kind="page" title="The team's work" onClose={close}>
      {useScene().delivery.undelivered.length > 0 ? <Undelivered /> : <Empty title="All that has landed is merged" />}
    </Dialog>
  );
}
