import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { PASS_MARK } from "../../../team/tasks/task.ts";
import type { TaskFile } from "../../../tools/board/task-file.ts";
import { act, Refused } from "../client.ts";
import { currentRoute, goTo } from "../route.ts";
import { presentNames, useScene } from "../scene.ts";
import { isMineToJudge } from "../tasks/actions.tsx";
import { DraftForm, Field, RepeatingForm, type Typed } from "../ui/form.tsx";
import { type Comments, reviewText } from "./comments.tsx";

const VERDICTS = [
  ["", "Choose one"],
  ["pass", "Pass"],
  ["fail", "Send back"],
] as const;

function objects(decision: string): boolean {
  return decision === "fail" || (decision.trim() !== "" && Number(decision) * 100 < PASS_MARK);
}

/** What a vote against the work leads to. */
function consequence({ task, card, isLastRound }: TaskFile, isRuling: boolean): string {
  if (isRuling) return `It goes back to ${task.assignee}.`;
  const when = card.awaits.length > 1 ? "Once the other reviewers have voted, a failed review" : "A failed review";
  return isLastRound
    ? `This is the last round. ${when} does not go back to ${task.assignee}: it is escalated, and an operator rules on it.`
    : `${when} goes back to ${task.assignee}.`;
}

function needsWords(what: string): Refused {
  return new Refused({ code: "TEAM_INVALID_ARGUMENT", message: `${what}: write feedback, or comment on a line.` }, 400);
}

function FeedbackField(): VNode {
  return <Field name="feedback" title="Feedback" hint="Your line comments are added to this" rows={4} />;
}

interface VerdictProps {
  file: TaskFile;
  /** The hand-in that is on the screen. */
  seen: number | undefined;
  comments: Comments;
}

function Vote({ file, seen, comments }: VerdictProps): VNode {
  const { me, isOperator } = useScene();
  const { task } = file;
  const isRuling = task.escalated && isOperator;
  const isScoring = !isRuling && task.reviewers.some(({ name, role }) => name === me.name && role === "inspector");
  const [decision, setDecision] = useState("");
  // The field is named after the hand-in, so that a verdict on one is not restored for the next.
  const name = `decision on ${seen}`;

  async function vote(typed: Typed): Promise<string> {
    const feedback = reviewText(typed("feedback"), comments.all);
    if (objects(typed(name)) && !feedback) throw needsWords("Say what should change");
    await act("verify_task", { task_id: task.id, decision: typed(name), feedback, seen: seen ?? 0 });
    comments.remove(...comments.all);
    // The vote may have taken this form off the page already.
    if (currentRoute().review === task.id) goTo({ review: undefined });
    return `Recorded your review of ${task.id}. ${objects(typed(name)) ? consequence(file, isRuling) : ""}`.trim();
  }

  const field = { name, required: true, onChange: setDecision };
  return (
    <DraftForm draft={`review ${task.id}`} verb="Submit review" action={vote}>
      <FeedbackField />
      {isScoring ? (
        <Field key={name} {...field} title="Score" hint={`From 0 to 1. A mean of ${PASS_MARK / 100} passes`} />
      ) : (
        <Field key={name} {...field} title="Verdict" options={VERDICTS} />
      )}
      {objects(decision) && <p class="callout">{consequence(file, isRuling)}</p>}
      {decision && !objects(decision) && comments.all.length > 0 && (
        <p class="callout">If it passes, your comments stay with the task, and nobody is asked to act on them.</p>
      )}
    </DraftForm>
  );
}

/** For someone who has no vote to give: the comments go to the author as one message. */
function Remarks({ file: { task }, comments }: VerdictProps): VNode {
  async function send(typed: Typed, key: string): Promise<string> {
    const text = reviewText(typed("feedback"), comments.all);
    if (!text) throw needsWords("There is nothing to send");
    await act("send_message", { to: task.assignee ?? "", content: `Comments on ${task.id}:\n\n${text}`, key });
    comments.remove(...comments.all);
    return `Sent your comments to ${task.assignee}.`;
  }
  return (
    <RepeatingForm draft={`review ${task.id}`} verb={`Send to ${task.assignee}`} action={send}>
      <FeedbackField />
    </RepeatingForm>
  );
}

export function useMayComment({ task }: TaskFile): boolean {
  const scene = useScene();
  const canMail = task.assignee !== scene.me.name && presentNames(scene).includes(task.assignee ?? "");
  return scene.canAct && (canMail || isMineToJudge(scene, task.id));
}

export function Verdict(props: VerdictProps): VNode {
  return isMineToJudge(useScene(), props.file.task.id) ? <Vote {...props} /> : <Remarks {...props} />;
}
