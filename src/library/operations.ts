// Each export here is a method of `Team`, with the tool's own parameters, scope and result.

export { configure, invite, revoke } from "../tools/admin.ts";
export { approve } from "../tools/approve.ts";
export { awaitCompletion } from "../tools/await-completion.ts";
export { claimTask } from "../tools/claim-task.ts";
export { interruptMember, setMemberModel, shutdownMember, stopTeammates } from "../tools/control-members.ts";
export { createTask } from "../tools/create-task.ts";
export { listMembers } from "../tools/list-members.ts";
export { mergeWork } from "../tools/merge-work.ts";
export { readInbox } from "../tools/read-inbox.ts";
export { sendMessage } from "../tools/send-message.ts";
export { spawnTeammate } from "../tools/spawn-teammate.ts";
export { submitPlan } from "../tools/submit-plan.ts";
export { updateTask } from "../tools/update-task.ts";
export { verifyTask } from "../tools/verify-task.ts";
export { viewTask } from "../tools/view-task.ts";
export { waitForChange } from "../tools/wait-for-change.ts";
export { workspace } from "../tools/workspace.ts";
