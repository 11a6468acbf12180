// Every tool that a model can be offered. Each is also a method of the library.

export { approve } from "./approve.ts";
export { claimTask } from "./claim-task.ts";
export { interruptMember, setMemberModel, shutdownMember } from "./control-members.ts";
export { createTask } from "./create-task.ts";
export { leadTeam } from "./lead-team.ts";
export { listMembers } from "./list-members.ts";
export { mergeWork } from "./merge-work.ts";
export { readInbox } from "./read-inbox.ts";
export { sendMessage } from "./send-message.ts";
export { spawnTeammate } from "./spawn-teammate.ts";
export { submitPlan } from "./submit-plan.ts";
export { updateTask } from "./update-task.ts";
export { verifyTask } from "./verify-task.ts";
export { viewTask } from "./view-task.ts";
export { waitForChange } from "./wait-for-change.ts";
export { workspace } from "./workspace.ts";
