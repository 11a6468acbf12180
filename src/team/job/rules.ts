import type { Draft } from "../draft.ts";
import type { EventBody, EventOf, TeamEvent } from "../events.ts";
import { Refusal } from "../refusal.ts";
import { isTeammate, presentMembers } from "../roster/lookup.ts";
import { DEFAULT_SETTINGS } from "../settings.ts";
import type { TeamState } from "../state.ts";

/** The events that give a new team this one's settings. */
export function settingEvents({ settings, schedule: { project, launches } }: TeamState): EventBody[] {
  const defaults: Record<string, unknown> = DEFAULT_SETTINGS;
  const changed = Object.entries(settings).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(defaults[key]),
  );
  const configured = Object.fromEntries(changed) as EventOf<"team.configured">["settings"];
  return [
    { type: "team.configured", settings: configured },
    ...(project && launches.length > 0
      ? [{ type: "workers.configured" as const, project, launches: [...launches] }]
      : []),
  ];
}

/** Whether the event only prepares a team, and is no part of a job. */
export function isPreparation({ type }: TeamEvent): boolean {
  return type === "team.configured" || type === "workers.configured" || type === "member.seated";
}

/** Ends a team that has been stopped. Its tasks stay as they are, since the archive is the record of the job. */
export function finishTeam(draft: Draft, archive: string): void {
  const teammates = presentMembers(draft.state).filter(isTeammate);
  if (!draft.state.runtime.isStopped || teammates.some(({ run }) => run?.tree)) {
    throw new Refusal("BUSY", "New work resumed the team while it was finishing.", "Run finish again.");
  }
  for (const { name } of teammates) draft.emit({ type: "member.left", member: name });
  draft.emit({ type: "team.finished", archive });
}

/** An archive that is exported and imported under another name is a live team again. */
export function isArchive({ finished }: TeamState, team: string): boolean {
  return finished?.archive === team;
}

export function requireLive(state: TeamState, team: string): void {
  if (!isArchive(state, team)) return;
  throw new Refusal(
    "ARCHIVED",
    `Team ${team} is finished, and can only be read.`,
    "List the live ones: crewline teams",
  );
}
