import * as z from "zod";
import { markDelivered } from "../team/mail/rules.ts";
import { approve } from "../tools/approve.ts";
import { claimTask } from "../tools/claim-task.ts";
import { interruptMember, shutdownMember, stopTeammates } from "../tools/control-members.ts";
import { createTask } from "../tools/create-task.ts";
import { sendMessage } from "../tools/send-message.ts";
import { submitPlan } from "../tools/submit-plan.ts";
import { defineTool } from "../tools/tool.ts";
import { updateTask } from "../tools/update-task.ts";
import { verifyTask } from "../tools/verify-task.ts";

/** An open tab is no evidence that anybody saw the mail in it. A click is. */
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

/** All that the page can do. Each tool checks the member's scope itself. */
export const ACTIONS = {
  create_task: createTask,
  update_task: updateTask,
  claim_task: claimTask,
  submit_plan: submitPlan,
  verify_task: verifyTask,
  send_message: sendMessage,
  mark_read: markRead,
  approve,
  interrupt_member: interruptMember,
  shutdown_member: shutdownMember,
  stop: stopTeammates,
};

export type ActionName = keyof typeof ACTIONS;
export type ActionInput<Name extends ActionName> = z.input<(typeof ACTIONS)[Name]["input"]>;
