import type { Member } from "../team/roster/state.ts";
import type { Settings } from "../team/settings.ts";
import { approve } from "./approve.ts";
import { claimTask } from "./claim-task.ts";
import { interruptMember, setMemberModel, shutdownMember } from "./control-members.ts";
import { createTask } from "./create-task.ts";
import { listMembers } from "./list-members.ts";
import { mergeWork } from "./merge-work.ts";
import { readInbox } from "./read-inbox.ts";
import { sendMessage } from "./send-message.ts";
import { spawnTeammate } from "./spawn-teammate.ts";
import { submitPlan } from "./submit-plan.ts";
import type { Tool } from "./tool.ts";
import { updateTask } from "./update-task.ts";
import { verifyTask } from "./verify-task.ts";
import { viewTask } from "./view-task.ts";
import { waitForChange } from "./wait-for-change.ts";
import { workspace } from "./workspace.ts";

/** Every tool that a model can be offered, in the order listed. */
export const TOOLS: readonly Tool[] = [
  listMembers,
  viewTask,
  createTask,
  claimTask,
  updateTask,
  sendMessage,
  waitForChange,
  submitPlan,
  verifyTask,
  workspace,
  readInbox,
  spawnTeammate,
  interruptMember,
  shutdownMember,
  setMemberModel,
  approve,
  mergeWork,
];

export function toolsFor(settings: Settings, me: Pick<Member, "scope" | "planFirst">): Tool[] {
  return TOOLS.filter(
    (tool) => (tool.scope === "member" || me.scope === "operator") && (tool.isOn?.(settings, me) ?? true),
  );
}
