import * as z from "zod";
import type { EventOf } from "../../team/events.ts";
import { LIMITS } from "../../team/limits.ts";
import { markDelivered } from "../../team/mail/rules.ts";
import { text } from "../../team/parse.ts";
import { Refusal } from "../../team/refusal.ts";
import { deliveryOf } from "../../team/report/delivery.ts";
import { subject } from "../../team/subjects.ts";
import { createTasks, type TaskSpec } from "../../team/tasks/create.ts";
import { knownTask } from "../../team/tasks/lookup.ts";
import { verifyTask as verify } from "../../team/tasks/reviews.ts";
import { normaliseScopes, scopeWarnings } from "../../team/tasks/scopes.ts";
import { expectedName } from "../../team/tasks/staffing.ts";
import { listOf, unique } from "../../team/text.ts";
import { alwaysAllow, approve } from "../approve.ts";
import { claimTask } from "../claim-task.ts";
import { interruptMember, shutdownMember, stopTeammates, stopWorkflow } from "../control-members.ts";
import { createTask } from "../create-task.ts";
import { mergeWork } from "../merge-work.ts";
import { sendMessage } from "../send-message.ts";
import { spawnTeammate } from "../spawn-teammate.ts";
import { submitPlan } from "../submit-plan.ts";
import { defineTool } from "../tool.ts";
import { updateTask } from "../update-task.ts";
import { verifyTask } from "../verify-task.ts";
import { undeliveredTips } from "./frame.ts";
import { roundsOf } from "./task-file.ts";

/** The page marks mail as read only on a click, since nobody may be looking at an open tab. */
const markRead = defineTool({
  name: "mark_read",
  description: "Count your own mail as delivered, up to the given event.",
  input: z.strictObject({ through: z.int().min(0) }),
  scope: "member",
  effect: "adds",
  run: ({ session }, { through }) =>
    session.write((draft, me) =>
      markDelivered(draft, me.name, { after: Math.min(through, me.mailbox.last), offset: 0 }),
    ),
  text: () => "Marked as read.",
});

/** A task's fields as one string, so that a request can be compared with the event that an earlier one stored. */
function outlineOf(task: TaskSpec | EventOf<"task.created"> | undefined): string {
  const { title, content = "", assignee = null, depends_on = [], write_scopes = [], reviewers = [] } = task ?? {};
  const names = reviewers.map((each) =>
    (typeof each === "string" ? each : `${each.name}:${each.role}`).replace(":verifier", ""),
  );
  return JSON.stringify([title, content, assignee, unique(depends_on), normaliseScopes(write_scopes), names]);
}

/** A request whose answer was lost can be sent again under the same key, and makes no second task. */
const createOnce = defineTool({
  ...createTask,
  input: createTask.input.extend({ key: text(LIMITS.key).optional() }),
  run: ({ session }, { tasks: specs, key }) =>
    session.write((draft, me) => {
      const earlier = key
        ? draft.history(subject.retryKey(me.name, key)).filter((event) => event.type === "task.created")
        : [];
      if (earlier.some((event, index) => outlineOf(event) !== outlineOf(specs[index]))) {
        throw new Refusal("KEY_REUSED", "That key belongs to a different task.", "Use a new key.");
      }
      const tasks =
        earlier.length > 0
          ? earlier.map(({ task_id }) => knownTask(draft, task_id))
          : createTasks(
              draft,
              me,
              specs.map((spec) => ({ ...spec, key })),
              expectedName,
            );
      return { tasks, warnings: tasks.flatMap((task) => scopeWarnings(draft.state.board, task)) };
    }),
});

/** A vote that names the hand-in which the reviewer saw. */
const review = defineTool({
  ...verifyTask,
  input: verifyTask.input.extend({ seen: z.int() }),
  run: ({ session }, { task_id, decision, feedback = "", seen }) =>
    session.write((draft, me) => {
      if (seen === roundsOf(draft, task_id).at(-1)?.seq) return verify(draft, me, task_id, decision, feedback);
      const cause = `${task_id} was handed in again while you were reviewing it.`;
      throw new Refusal("TASK_STALE_REVISION", cause, "Look at the new work first.");
    }),
});

/** A merge that names the tips which the person saw. A merge waits for the landing queue, so that must be empty. */
const mergeSeen = defineTool({
  ...mergeWork,
  input: mergeWork.input.pick({ squash: true, message: true }).extend({ seen: z.array(z.string()) }),
  async run(call, { seen, ...options }) {
    await call.session.read(({ state }) => {
      const { landing } = deliveryOf(state);
      if (landing.length > 0) {
        const cause = `The merge would also take ${listOf(landing)}.`;
        throw new Refusal("TASK_STALE_REVISION", cause, "Look at the change again once that has landed.");
      }
      if (undeliveredTips(state).some((tip) => !seen.includes(tip))) {
        throw new Refusal("TASK_STALE_REVISION", "The team's branch has moved.", "Look at the change again.");
      }
    });
    return mergeWork.run(call, options);
  },
});

/** All that the page can do. Each tool checks the member's scope itself. */
export const ACTIONS = {
  create_task: createOnce,
  update_task: updateTask,
  claim_task: claimTask,
  submit_plan: submitPlan,
  verify_task: review,
  merge_work: mergeSeen,
  send_message: sendMessage,
  mark_read: markRead,
  approve,
  always_allow: alwaysAllow,
  spawn_teammate: spawnTeammate,
  interrupt_member: interruptMember,
  shutdown_member: shutdownMember,
  stop: stopTeammates,
  stop_workflow: stopWorkflow,
};

export type ActionName = keyof typeof ACTIONS;
export type ActionInput<Name extends ActionName> = z.input<(typeof ACTIONS)[Name]["input"]>;
