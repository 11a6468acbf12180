import type { TeamEvent } from "./events.ts";

/** Keys under which the journal indexes events, so that what has left the state can still be found at once. */
export const subject = {
  task: (id: string) => `task:${id}`,
  finishedTasks: "finished",
  /** Finished tasks that depended on this one. */
  neededBy: (id: string) => `needed:${id}`,
  jobs: "jobs",
  mailbox: (member: string) => `mail:${member}`,
  retryKey: (sender: string, key: string) => `key:${sender}:${key}`,
  notified: (item: string) => `notified:${item}`,
  request: (id: string) => `request:${id}`,
  file: (path: string, version: number) => `file:${version}:${path}`,
  workflow: (id: string) => `workflow:${id}`,
  /** The starts of a workflow file. */
  workflowFile: (path: string) => `workflow-file:${path}`,
} as const;

/** The subjects to index an event under. They are stored with it, so changing them for an existing type needs a migration. */
export function subjectsOf(event: TeamEvent): string[] {
  switch (event.type) {
    case "message.sent":
      return [...event.to.map(subject.mailbox), ...(event.key ? [subject.retryKey(event.actor, event.key)] : [])];
    case "notice.sent":
      return event.to.map(subject.mailbox);
    case "person.notified":
      return event.items.map(subject.notified);
    case "task.created":
      return [subject.task(event.task_id), ...(event.key ? [subject.retryKey(event.actor, event.key)] : [])];
    case "task.completed":
    case "task.cancelled":
      return [subject.task(event.task_id), subject.finishedTasks, ...event.depends_on.map(subject.neededBy)];
    case "change.handed_in":
    case "change.landed":
    case "work.committed":
      return [subject.task(event.task_id)];
    case "job.started":
      return [subject.jobs];
    case "request.decided":
    case "request.withdrawn":
      return [subject.request(event.request_id)];
    case "workflow.started":
      return [subject.workflow(event.workflow_id), ...(event.file ? [subject.workflowFile(event.file)] : [])];
    case "file.written":
      return [subject.file(event.path, event.version)];
  }
  if ("workflow_id" in event) return [subject.workflow(event.workflow_id)];
  return event.type.startsWith("task.") && "task_id" in event && event.task_id ? [subject.task(event.task_id)] : [];
}
