// Each export here is a method of `Team`, with the tool's own parameters, scope and result.

export { configure, invite, revoke } from "../tools/admin.ts";
export { awaitCompletion } from "../tools/await-completion.ts";
export { stopTeammates, stopWorkflow } from "../tools/control-members.ts";
export { finish } from "../tools/finish.ts";
export { inbox } from "../tools/inbox.ts";
export * from "../tools/offered.ts";
export { report } from "../tools/report.ts";
export { status } from "../tools/status.ts";
export { listTeams } from "../tools/teams.ts";
