import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isHandedIn, isOpen } from "../../../team/tasks/task.ts";
import type { Round, TaskFile } from "../../../tools/board/task-file.ts";
import { plain } from "../format.ts";
import { goTo } from "../route.ts";
import { Feedback } from "../tasks/feedback.tsx";
import { TaskDialog, TaskFacts } from "../tasks/task-dialog.tsx";
import { Votes } from "../tasks/votes.tsx";
import { Part, Prose, Status, Text } from "../ui/parts.tsx";
import { Change } from "./change.tsx";
import { useComments } from "./comments.tsx";
import { useMayComment, Verdict } from "./verdict.tsx";

function EarlierRound({ round, number }: { round: Round; number: number }): VNode {
  const { note, votes, feedback, didNotLand } = round;
  const said = votes.filter((vote) => vote.feedback).map((vote) => `${vote.reviewer}: ${vote.feedback}`);
  return (
    <Part title={`Round ${number}`}>
      {note && <Prose text={note} />}
      {(feedback || said.length > 0) && (
        <div class="callout">
          <Feedback text={feedback || said.join("\n")} didNotLand={didNotLand} />
        </div>
      )}
    </Part>
  );
}

/** Whether the hand-in was checked, and which questioned files its author insisted on. */
function Screening({ round: { commit, check, flaky, insisted } }: { round: Round }): VNode | null {
  if (!commit) return null;
  return (
    <Part title="Check">
      {check === "passed" ? (
        <Status of="pass">{flaky ? "Passed, but only on a second try" : "Passed on exactly this change"}</Status>
      ) : (
        <Status of="paused">{check === "waived" ? "Skipped by the person" : "The team has no check"}</Status>
      )}
      {insisted && (
        <p class="callout">
          The author insisted on files that look like secrets, dependencies or build output:{" "}
          {plain(insisted.join(", "))}
        </p>
      )}
    </Part>
  );
}

function Review(file: TaskFile): VNode {
  const { task, rounds } = file;
  const comments = useComments(task.id);
  const mayComment = useMayComment(file);
  const seen = rounds.at(-1)?.seq;
  const [firstSeen] = useState(seen);
  // Otherwise the diff may hold edits made after the last hand-in, which that round's check and votes did not see.
  const isAsHandedIn = isHandedIn(task) || task.status === "completed";
  const current = isAsHandedIn ? rounds.at(-1) : undefined;
  const earlier = rounds.filter((round) => round !== current);
  return (
    <div class="review">
      <aside class="details">
        <TaskFacts task={task}>
          {earlier.length > 0 && (isOpen(task) || current) && <span class="muted">Round {earlier.length + 1}</span>}
        </TaskFacts>
        {seen !== firstSeen && (
          <p class="callout" role="alert">
            This was handed in {earlier.length > 0 && "again "}while you had it open. You are now looking at the new
            work.
          </p>
        )}
        <Text title="Description" text={task.content} />
        {current && <Screening round={current} />}
        <Text title={`${task.assignee} reports`} text={isAsHandedIn ? task.note : ""} />
        {current && task.votes.length > 0 && (
          <Part title="Votes">
            <Votes task={task} />
          </Part>
        )}
        {earlier.map((round, index) => <EarlierRound key={round.seq} round={round} number={index + 1} />).reverse()}
      </aside>
      <Change key={seen} task={task} earlier={earlier} comments={mayComment ? comments : undefined} />
      {mayComment && <Verdict file={file} seen={seen} comments={comments} />}
    </div>
  );
}

/** A task's change at full width, beside what it was for and what has been said of it. */
export function ReviewPage({ id }: { id: string }): VNode {
  return <TaskDialog id={id} kind="page" Content={Review} onClose={() => goTo({ review: undefined })} />;
}
