import { growth, specimen } from "../matrix/matrix.ts";
import type { Crewline } from "../products/crewline.ts";
import { EMPTY } from "../products/seed.ts";
import { interleave, median, type Probe, residentMegabytes, timed } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";
import { claiming, creating, MESSAGE, starting } from "../workloads.ts";

/** A journal of a million events and 10,000 finished tasks, beside one with no past. */
export default async function history(bench: Bench): Promise<Row[]> {
  const { sandbox, samples } = bench;
  const [pastEvents, finishedTasks] = bench.quick ? [20_000, 200] : [1_000_000, 10_000];
  const shape = { ...EMPTY, tasks: 10, unread: 1 };
  const fresh = await specimen(sandbox, "No history", shape);
  const old = await specimen(sandbox, `${pastEvents.toLocaleString("en")} events`, {
    ...shape,
    pastEvents,
    finishedTasks,
  });
  const matrix = await growth(bench, [[fresh, old]]);

  async function probesOn(team: Crewline): Promise<Record<"start" | "send" | "claim" | "create" | "memory", Probe>> {
    const [bob, carol] = [await team.join("bob"), await team.join("carol")];
    return {
      start: starting(sandbox, await team.server("dave")),
      send: timed(() => bob.send("alice", MESSAGE)),
      claim: claiming(bob, carol),
      create: creating(bob),
      memory: async () => residentMegabytes(bob.server.pid),
    };
  }
  const [onFresh, onOld] = [await probesOn(fresh.team), await probesOn(old.team)];
  async function compare(name: keyof typeof onOld, count: number, unit = "ms"): Promise<Row> {
    const taken = await interleave(samples(count), { fresh: onFresh[name], old: onOld[name] });
    const against = { name: fresh.name, value: median(taken.fresh) };
    return { measure: `${old.name}: ${name}`, value: median(taken.old), unit, against, atMost: 1.25 };
  }
  return [
    await compare("start", 20),
    await compare("send", 500),
    await compare("claim", 500),
    await compare("create", 500),
    await compare("memory", 1, "MB"),
    ...matrix,
  ];
}
