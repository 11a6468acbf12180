import { randomUUID } from "node:crypto";
import { Crewline } from "../../../bench/products/crewline.ts";
import { run, Sandbox } from "../../../bench/sandbox.ts";
import { Dice } from "./dice.ts";
import type { Fault, History } from "./history.ts";
import { Member } from "./member.ts";
import { randomOperation, type Table } from "./operations.ts";
import { harassTeammates, launchTeammates, settleTeammates, TEAMMATES } from "./teammates.ts";

export interface RoundOptions {
  /** Fixes each member's throws of the dice. How the processes interleave is still up to the system. */
  seed: number;
  /** The round ends once so many servers were killed. */
  kills: number;
  members?: number;
  /** Without them there is no supervisor either, and only the members' servers meet faults. */
  withTeammates?: boolean;
  /** A path or URL; by default, a new SQLite file. The round adds a team of its own to it. */
  journal?: string;
  /** Another copy of `bin/crewline.js`. */
  launcher?: string;
}

function randomFault(dice: Dice, member: Member): Fault | undefined {
  // However the dice fall, a round has a pause in it.
  if (member.name === "m1" && member.calls.length === 0) return "pause";
  const fault = dice.weighted({ none: 88, kill: 5, cancel: 6, pause: 1 });
  // A client that throws an answer away and kills the server before that can hear of it has lost the mail itself.
  const isUnheard = fault === "kill" && member.calls.at(-1)?.fault === "cancel";
  return fault === "none" || isUnheard ? undefined : fault;
}

async function work(member: Member, dice: Dice, table: Table, budget: { kills: number }) {
  while (budget.kills > 0) {
    const operation = randomOperation(dice, table, member.name, `${member.name}-${member.calls.length}`);
    const fault = randomFault(dice, member);
    if (fault === "kill") budget.kills--;
    const { tool, args, outcome } = await member.call(operation, fault);
    if (tool === "create_task" && outcome === "done") table.taskIds.push(args.tasks[0].task_id);
    if (tool === "send_message" && fault && dice.chance(0.7)) await member.call(operation);
  }
}

/** A call is answered only after the writes before it, so after this one nothing of the member's is under way. */
const barrier = (member: Member) => member.call({ tool: "send_message", args: { to: "user", content: member.name } });

async function drain(member: Member) {
  const next = async () => (await member.call({ tool: "wait_for_change", args: { timeout_s: 0 } })).text;
  while ((await next()).includes("<team-"));
}

/** Has real servers do random work under random faults, and returns what happened. It judges nothing. */
export async function runRound(options: RoundOptions): Promise<History> {
  const { seed, kills, members: size = 16, withTeammates = true, journal, launcher } = options;
  const teammates = withTeammates ? TEAMMATES : [];
  const sandbox = new Sandbox();
  try {
    const team = new Crewline(sandbox, journal);
    team.name = `round-${randomUUID().slice(0, 8)}`;
    team.launcher = launcher ?? team.launcher;
    await team.cli("init", "--set", "max_tasks=60", "--set", "max_members=32");
    const names = Array.from({ length: size }, (_, i) => (i === 0 ? "lead" : `m${i}`));
    const members = await Promise.all(
      names.map(async (name) => new Member(name, new Dice(`${seed} ${name} timing`), sandbox, await team.server(name))),
    );

    const [table, budget] = [{ members: names, recipients: [...names, ...teammates], taskIds: [] }, { kills }];
    let supervisorFaults: History["supervisorFaults"];
    try {
      if (withTeammates) await launchTeammates(team);
      [supervisorFaults] = await Promise.all([
        harassTeammates(team, new Dice(`${seed} supervisor`), () => withTeammates && budget.kills > 0),
        ...members.map((member) => work(member, new Dice(`${seed} ${member.name}`), table, budget)),
      ]);
      await Promise.all(members.map(barrier));
      if (withTeammates) await settleTeammates(team, members[0]);
    } finally {
      budget.kills = 0;
      await team.cli("stop");
    }
    await Promise.all(members.map(drain));
    const boards = await Promise.all(members.map((member) => member.call({ tool: "view_task", args: {} })));

    const exported = await team.cli("export");
    const replayed = new Crewline(sandbox);
    await run(replayed.command(["import", "-"]), exported);
    const tasksOf = async (each: Crewline) => JSON.parse(await each.cli("task", "list", "--json")).tasks;
    return {
      members: names,
      teammates,
      supervisorFaults,
      calls: members.flatMap((member) => member.calls),
      events: exported
        .trim()
        .split("\n")
        .slice(1)
        .map((line) => JSON.parse(line)),
      liveBoards: Object.fromEntries(boards.map(({ member, text }) => [member, text])),
      tasks: await tasksOf(team),
      replayedTasks: await tasksOf(replayed),
    };
  } finally {
    await sandbox.close();
  }
}
