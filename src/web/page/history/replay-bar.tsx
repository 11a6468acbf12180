import type { VNode } from "preact";
import { count, dotted, moment } from "../format.ts";
import { useScene } from "../scene.ts";
import { Button } from "../ui/controls.tsx";

/** `wanted` is where the slider is, which the board may not have reached yet. */
export function ReplayBar({ wanted, last }: { wanted: number | undefined; last: number }): VNode {
  const { replay, at, time } = useScene();
  const position = wanted ?? last;
  const moveTo = (seq: number): void => replay(seq >= last ? undefined : Math.max(seq, 0));
  const isLive = wanted === undefined;
  const shown = at !== undefined && time ? dotted(`Event ${count(at)}`, moment(time)) : "Rewinding…";
  return (
    <footer class={isLive ? "replay" : "replay past"}>
      <Button kind="quiet" icon="back" title="One event back" onClick={() => moveTo(position - 1)} />
      <Button kind="quiet" icon="forward" title="One event on" disabled={isLive} onClick={() => moveTo(position + 1)} />
      <input
        type="range"
        aria-label="Replay"
        min={0}
        max={last}
        value={position}
        onInput={(event) => moveTo(event.currentTarget.valueAsNumber)}
      />
      <span class="position">{isLive ? `Drag to replay ${count(last, "event")}` : shown}</span>
      <Button kind={isLive ? undefined : "primary"} disabled={isLive} onClick={() => replay(undefined)}>
        Back to now
      </Button>
    </footer>
  );
}
