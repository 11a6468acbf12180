import type { TeamEvent } from "../events.ts";
import { LEAD, SYSTEM } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import type { Run } from "./state.ts";

// A lead's teammates were working to that lead's plan. Once it has gone, the next lead's work must not set them off
// again. Each stays dormant until it is mailed or given a task, or until `crewline up` resumes the team.

/** A lead may leave without any supervisor there to see it. So when a lead joins, work this old counts as an earlier lead's. */
const OLD_WORK_MS = 12 * 60 * 60 * 1_000;

function endsLeadsPlan(state: TeamState, run: Run, event: TeamEvent): boolean {
  if (event.type === "team.stopped") return event.actor === SYSTEM;
  if (event.type !== "member.seated" || event.member !== LEAD) return false;
  return state.runtime.isStopped || Date.parse(event.time) - Date.parse(run.since) > OLD_WORK_MS;
}

function callsOn(name: string, event: TeamEvent): boolean {
  if (event.actor === name || event.actor === SYSTEM) return false;
  switch (event.type) {
    case "message.sent":
    case "notice.sent":
      return !event.quiet && event.to.includes(name);
    case "task.created":
    case "task.assigned":
      return event.assignee === name;
    default:
      return event.type === "team.resumed";
  }
}

/** Whether this member is dormant after the event. */
export function isDormantAfter(state: TeamState, name: string, run: Run, event: TeamEvent): boolean {
  return run.isDormant ? !callsOn(name, event) : run.spawnedBy === LEAD && endsLeadsPlan(state, run, event);
}
