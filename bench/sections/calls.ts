import { Crewline } from "../products/crewline.ts";
import { agentBus, agentTasks } from "../products/peers.ts";
import type { MailSeat, Seat, Team } from "../products/product.ts";
import { interleave, median, type Probe, percentile, timed } from "../sampling.ts";
import { type Bench, type Row, versus } from "../section.ts";
import { claiming, creating, MESSAGE, waking } from "../workloads.ts";

/** One call at a time, on a new store for each measure. */
export default async function calls(bench: Bench): Promise<Row[]> {
  return [
    ...(await send(bench)),
    ...(await task(bench, "Create, p50", creating)),
    ...(await task(bench, "Claim, p50", claiming, 0.5)),
    ...(await wake(bench)),
  ];
}

async function send({ sandbox, floors, peers, samples }: Bench): Promise<Row[]> {
  async function sending(team: Team<MailSeat>): Promise<Probe> {
    await team.join("bob");
    const alice = await team.join("alice");
    return timed(() => alice.send("bob", MESSAGE));
  }
  const bus = agentBus(sandbox, peers);
  const ms = await interleave(samples(2000), {
    crewline: await sending(await Crewline.open(sandbox)),
    bus: bus && (await sending(bus)),
    floor: await floors.durableCall(),
    echo: await floors.echoCall(await floors.tunedEchoServer()),
  });
  return [
    ...versus("Send, p50", median(ms.crewline), "ms", [
      { name: "agent-bus", value: median(ms.bus), atMost: 1 },
      { name: "durable call", value: median(ms.floor), atMost: 1.4 },
      { name: "bundled echo server", value: median(ms.echo) },
    ]),
    ...versus("Send, p99", percentile(ms.crewline, 99), "ms", [
      { name: "agent-bus", value: percentile(ms.bus, 99), atMost: 0.5 },
      { name: "durable call", value: percentile(ms.floor, 99) },
    ]),
  ];
}

async function task(
  { sandbox, floors, peers, samples }: Bench,
  measure: string,
  probe: (lead: Seat, worker: Seat) => Probe,
  shareOfBus?: number,
): Promise<Row[]> {
  const on = async (team?: Team): Promise<Probe | undefined> =>
    team && probe(await team.join("lead"), await team.join("alice"));
  const ms = await interleave(samples(1000), {
    crewline: await on(await Crewline.open(sandbox, { max_tasks: 10_000 })),
    bus: await on(agentBus(sandbox, peers)),
    tasks: await on(agentTasks(sandbox, peers)),
    floor: await floors.durableCall(),
    echo: await floors.echoCall(await floors.tunedEchoServer()),
  });
  return versus(measure, median(ms.crewline), "ms", [
    { name: "agent-bus", value: median(ms.bus), atMost: shareOfBus },
    { name: "agent-tasks", value: median(ms.tasks) },
    { name: "durable call", value: median(ms.floor), atMost: 1.4 },
    { name: "bundled echo server", value: median(ms.echo) },
  ]);
}

async function wake({ sandbox, floors, peers, samples }: Bench): Promise<Row[]> {
  async function on(team: Team<MailSeat>): Promise<Probe> {
    const [alice, bob] = [await team.join("alice"), await team.join("bob")];
    return waking(bob.wait, () => alice.send("bob", MESSAGE));
  }
  const bus = agentBus(sandbox, peers);
  const ms = await interleave(samples(200), {
    crewline: await on(await Crewline.open(sandbox)),
    bus: bus && (await on(bus)),
    bell: await floors.wake(),
    sdk: await floors.wakeThroughSdk(),
  });
  // Apart from the others, whose pauses would let the processor and the disk fall asleep before each sample.
  const { floor } = await interleave(samples(1000), { floor: await floors.durableCall() });
  return versus("Send until another process's wait returns", median(ms.crewline), "ms", [
    { name: "agent-bus", value: median(ms.bus), atMost: 0.15 },
    { name: "durable call", value: median(floor), atMost: 4 },
    { name: "servers that only commit and wake", value: median(ms.sdk) },
    { name: "bare commit and wake", value: median(ms.bell) },
  ]);
}
