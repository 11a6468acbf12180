import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Round, TaskFile } from "../../task-file.ts";
import { useQuery } from "../client.ts";
import { plain } from "../format.ts";
import { goTo } from "../route.ts";
import { useScene } from "../scene.ts";
import { Votes } from "../tasks/votes.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Part, Problem, Prose, Status, Text, Who } from "../ui/parts.tsx";
import { useComments } from "./comments.tsx";
import { Diff } from "./diff.tsx";
import { useMayComment, Verdict } from "./verdict.tsx";

function EarlierRound({ round: { note, votes, feedback }, number }: { round: Round; number: number }): VNode {
  const said = votes.filter((vote) => vote.feedback).map((vote) => `${vote.reviewer}: ${vote.feedback}`);
  return (
    <Part title={`Round ${number}`}>
      {note && <Prose text={note} />}
      {(feedback || said.length > 0) && (
        <div class="callout">
          <Prose text={feedback || said.join("\n")} />
        </div>
      )}
    </Part>
  );
}

function Review({ file }: { file: TaskFile }): VNode {
  const { task, rounds } = file;
  const comments = useComments(task.id);
  const mayComment = useMayComment(file);
  const seen = rounds.at(-1)?.seq;
  const [firstSeen] = useState(seen);
  const isCurrent = rounds.at(-1)?.feedback === undefined;
  const { data, error } = useQuery<{ diff?: string }>("diff", { id: task.id }, seen);
  return (
    <div class="review">
      <aside class="details">
        <p class="facts">
          <Status of={task.escalated ? "escalated" : task.status} />
          {task.assignee && <Who name={task.assignee} />}
          {rounds.length > 1 && <span class="muted">Round {rounds.length}</span>}
        </p>
        {seen !== firstSeen && (
          <p class="callout" role="alert">
            This was handed in again while you had it open. You are now looking at the new work.
          </p>
        )}
        <Text title="Description" text={task.content} />
        {isCurrent && <Text title={`${task.assignee} reports`} text={task.note} />}
        {isCurrent && task.votes.length > 0 && (
          <Part title="Votes">
            <Votes task={task} />
          </Part>
        )}
        {rounds
          .map((round, index) => <EarlierRound key={round.seq} round={round} number={index + 1} />)
          .slice(0, isCurrent ? -1 : undefined)
          .reverse()}
      </aside>
      <section aria-label="Change">
        <Problem error={error} />
        {data?.diff && <Diff diff={data.diff} comments={mayComment ? comments : undefined} />}
      </section>
      {mayComment && <Verdict file={file} seen={seen} comments={comments} />}
    </div>
  );
}

/** A task's change at full width, beside what it was for and what has been said of it. */
export function ReviewPage({ id }: { id: string }): VNode {
  const { at, seq } = useScene();
  const { data, error } = useQuery<TaskFile>("task", { id, at }, seq);
  const title = (
    <>
      <span class="id">{id}</span> {data && plain(data.task.title)}
    </>
  );
  return (
    <Dialog kind="page" title={title} onClose={() => goTo({ review: undefined })}>
      <Problem error={error} />
      {data && <Review file={data} />}
    </Dialog>
  );
}
