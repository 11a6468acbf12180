import { Crewline } from "../products/crewline.ts";
import { agentBus, agentTasks } from "../products/peers.ts";
import type { MailSeat, Seat, Team } from "../products/product.ts";
import { interleave, median, type Probe, percentile, time } from "../sampling.ts";
import { type Bench, type Row, versus } from "../section.ts";
import { MESSAGE, writesPerSecond } from "../workloads.ts";

const PROCESSES = 8;

/** Every call's time, and how many failed. */
class Tally {
  readonly ms: number[] = [];
  errors = 0;
}

/** Eight server processes write to one store as fast as they can. */
export default async function contention({ sandbox, floors, peers, samples }: Bench): Promise<Row[]> {
  const count = samples(100);
  async function crowd<S extends Seat>(
    team: Team<S> | undefined,
    write: (seat: S) => Promise<unknown>,
    tally = new Tally(),
  ): Promise<Probe | undefined> {
    if (!team) return undefined;
    await team.join("lead");
    const writers: (() => Promise<unknown>)[] = [];
    while (writers.length < PROCESSES) {
      const seat = await team.join(`worker-${writers.length}`);
      writers.push(async () => tally.ms.push(await time(() => write(seat).catch(() => tally.errors++))));
    }
    return async () => {
      const before = tally.errors;
      const rate = await writesPerSecond(writers, count);
      return rate * (1 - (tally.errors - before) / (PROCESSES * count));
    };
  }
  const send = (seat: MailSeat): Promise<unknown> => seat.send("lead", MESSAGE);
  const create = (seat: Seat): Promise<unknown> => seat.create();

  const tally = new Tally();
  const rate = await interleave(5, {
    sends: await crowd(await Crewline.open(sandbox), send, tally),
    creates: await crowd(await Crewline.open(sandbox, { max_tasks: 10_000 }), create, tally),
    busSends: await crowd(agentBus(sandbox, peers), send),
    tasksCreates: await crowd(agentTasks(sandbox, peers), create),
    durable: await floors.contendedDurableCalls(PROCESSES, count),
    echo: await floors.contendedEchoCalls(PROCESSES, count),
    floor: await floors.contendedCommits(PROCESSES, count),
  });
  return [
    ...versus("8 processes, sends", median(rate.sends), "/s", [
      { name: "agent-bus", value: median(rate.busSends), atLeast: 1 },
      { name: "bundled echo servers", value: median(rate.echo) },
      { name: "servers that only commit", value: median(rate.durable) },
      { name: "bare commits", value: median(rate.floor) },
    ]),
    ...versus("8 processes, creates", median(rate.creates), "/s", [
      { name: "agent-tasks", value: median(rate.tasksCreates), atLeast: 1 },
      { name: "bundled echo servers", value: median(rate.echo) },
      { name: "servers that only commit", value: median(rate.durable) },
    ]),
    { measure: "8 processes, errors", value: tally.errors, unit: "", atMost: 0 },
    { measure: "8 processes, slowest call", value: percentile(tally.ms, 100), unit: "ms", atMost: 250 },
  ];
}
