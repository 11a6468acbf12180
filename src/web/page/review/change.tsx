import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Patch } from "../../../tools/board/diffs.ts";
import type { Round, TaskFile } from "../../../tools/board/task-file.ts";
import { useQuery, useTicks } from "../client.ts";
import { useScene } from "../scene.ts";
import { Choice } from "../ui/controls.tsx";
import { Empty, Problem } from "../ui/parts.tsx";
import type { Comments } from "./comments.tsx";
import { Diff } from "./diff.tsx";
import { LastCheck } from "./last-check.tsx";

/** Neither an edit in a worktree nor a hand-in that fails its check leaves an event. */
const REFRESH_MS = 2_000;

interface ChangeProps {
  task: TaskFile["task"];
  /** The rounds before the one that is shown. */
  earlier: Round[];
  comments: Comments | undefined;
}

export function Change({ task, earlier, comments }: ChangeProps): VNode {
  const { id, status, revision } = task;
  const { at } = useScene();
  const [since, setSince] = useState("");
  const isUnderWay = status === "in_progress" && at === undefined;
  const ticks = useTicks(REFRESH_MS);
  const version = isUnderWay ? -ticks : revision;
  const { data, error } = useQuery<Patch>("diff", { id, since, at }, version);
  const choices = earlier.flatMap(({ commit }, index) =>
    commit ? [[commit, `Since round ${index + 1}`] as const] : [],
  );
  return (
    <section aria-label="Change">
      <LastCheck task={task} version={version} />
      <div class="toolbar">
        {choices.length > 0 && (
          <Choice name="Compare" options={[["", "The whole change"], ...choices.reverse()]} onChange={setSince} />
        )}
        {isUnderWay && data?.diff !== undefined && (
          <span class="muted">The work so far, as the worktree has it now.</span>
        )}
      </div>
      <Problem error={error} />
      {data &&
        (data.diff === undefined ? (
          <Empty title="No change to show">
            Only work in a teammate's own worktree is kept by task. For work in the shared folder, use git diff.
          </Empty>
        ) : (
          <Diff diff={data.diff} comments={comments} />
        ))}
    </section>
  );
}
