// Judges a round from git and the exported events alone. It runs none of Crewline's code.
import type { Aftermath } from "./round.ts";

type Events = Aftermath["events"];

const ofType = (events: Events, wanted: string) => events.filter(({ type }) => type === wanted);

/** Every commit that the team branch or the person's branch was moved to. Changes that land together are one move. */
function positions(events: Events): string[] {
  const moves = ofType(events, "change.landed").filter(({ time }, index, all) => all[index + 1]?.time !== time);
  const rebased = ofType(events, "branch.set").map(({ branch }) => branch.undelivered.at(-1)?.commit ?? branch.base);
  return [
    ...new Set([...[...moves, ...ofType(events, "work.merged")].map(({ commit }) => commit), ...rebased, "main"]),
  ];
}

function redTips({ git, events }: Aftermath): string[] {
  return positions(events).flatMap((commit) => {
    const versions = new Set(git("grep", "-h", "", commit, "--", "version.txt", "uses", "draft.txt").split("\n"));
    return versions.size === 1 ? [] : `red: ${commit} has ${[...versions].join(", ")}`;
  });
}

function unaccepted({ git, events }: Aftermath): string[] {
  const cancelled = new Set(ofType(events, "task.cancelled").map(({ task_id }) => task_id));
  const added = git("log", "--patch", "--format=", "--unified=0", ...positions(events)).match(/(?<=^\+).*/gm) ?? [];
  const isBad = (line: string) => cancelled.has(line) || /^(unaccepted|<{7}|={7}|>{7})/.test(line);
  return [...new Set(added.filter(isBad))].map((line) => `unaccepted: ${line}`);
}

function lostOrDoubled({ git, events, personsLines }: Aftermath): string[] {
  const tally = (items: string[]) => items.reduce((all, item) => all.set(item, (all.get(item) ?? 0) + 1), new Map());
  const lines = tally(git("grep", "-h", "", "main", "--", "hot", "own", "mine").split("\n"));
  const commits = tally(git("log", "--format=%B", "main").match(/(?<=^Crewline-Task: ).*/gm) ?? []);
  const landings = tally(ofType(events, "change.landed").map(({ task_id }) => task_id));
  const completed = ofType(events, "task.completed").flatMap(({ task_id }) => (/^t\d/.test(task_id) ? task_id : []));
  return [
    ...[...completed, ...personsLines]
      .filter((line) => lines.get(line) !== 1)
      .map((line) => `count: ${line} is there ${lines.get(line) ?? 0} times`),
    ...completed
      .filter((id) => commits.get(id) !== 1 || landings.get(id) !== 1)
      .map((id) => `count: ${id} is not one commit`),
  ];
}

export function checkLandings(aftermath: Aftermath): string[] {
  const dirty = aftermath.git("status", "--porcelain");
  return [
    ...redTips(aftermath),
    ...unaccepted(aftermath),
    ...lostOrDoubled(aftermath),
    ...(dirty ? [`dirty: ${dirty}`] : []),
  ];
}

/** How hard a round was. */
export function landingFigures({ events, kills, personsLines }: Aftermath) {
  const count = (type: string, fits = (_event: Events[number]) => true) => ofType(events, type).filter(fits).length;
  const killsOf = (role: string) => kills.filter((kill) => kill.startsWith(`${role} `)).length;
  return {
    landings: count("change.landed"),
    flaky: count("change.landed", ({ flaky }) => flaky),
    sentBackForAConflict: count("task.returned", ({ feedback }) => feedback.startsWith("It conflicts")),
    sentBackAsRed: count("task.returned", ({ feedback }) => feedback.startsWith("The check")),
    cancelled: count("task.cancelled"),
    personsCommits: personsLines.length,
    merges: count("work.merged"),
    reconciliations: count("task.created", ({ title }) => title.startsWith("Reconcile")),
    serversKilled: killsOf("mcp"),
    supervisorsKilled: killsOf("supervise"),
    mergesKilled: killsOf("merge"),
    gitCommandsKilledAt: new Set(kills.map((kill) => kill.split(" ")[1])).size,
  };
}
