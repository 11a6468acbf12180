export type { Descriptor } from "../journal/descriptor.ts";
export type { TeamEvent } from "../team/events.ts";
export type { Mail } from "../team/mail/envelope.ts";
export { Refusal } from "../team/refusal.ts";
export type { Task } from "../team/tasks/task.ts";
export type { JoinOptions } from "../tools/session.ts";
export type { Conversation, Workflow, WorkflowContext } from "../workflows/api.ts";
export { openTeam, type Team } from "./team.ts";
