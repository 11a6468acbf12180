import { setTimeout as sleep } from "node:timers/promises";
import { Crewline } from "../products/crewline.ts";
import { agentBus, agentTasks } from "../products/peers.ts";
import { cpuPercent, interleave, median, residentMegabytes, timed } from "../sampling.ts";
import { type Command, run } from "../sandbox.ts";
import { type Bench, type Row, versus } from "../section.ts";
import { MESSAGE, starting } from "../workloads.ts";

/** What a process costs: its start, its memory and its idling. */
export default async function start(bench: Bench): Promise<Row[]> {
  const crewline = await Crewline.open(bench.sandbox);
  return [...(await server(bench, crewline)), ...(await cli(bench, crewline)), ...(await footprint(bench, crewline))];
}

async function server({ sandbox, floors, peers, samples }: Bench, crewline: Crewline): Promise<Row[]> {
  const [bus, tasks] = [agentBus(sandbox, peers), agentTasks(sandbox, peers)];
  const ms = await interleave(samples(20), {
    crewline: starting(sandbox, await crewline.server("alice")),
    bus: bus && starting(sandbox, await bus.server("alice")),
    tasks: tasks && starting(sandbox, await tasks.server("alice")),
    echo: starting(sandbox, floors.echoServer()),
    tuned: starting(sandbox, await floors.tunedEchoServer()),
  });
  return versus("Spawn to tools/list", median(ms.crewline), "ms", [
    { name: "agent-bus", value: median(ms.bus), atMost: 0.5 },
    { name: "agent-tasks", value: median(ms.tasks), atMost: 1 },
    { name: "echo server", value: median(ms.echo), atMost: 0.45 },
    { name: "bundled echo server", value: median(ms.tuned) },
  ]);
}

async function cli({ sandbox, floors, peers, samples }: Bench, crewline: Crewline): Promise<Row[]> {
  const bus = agentBus(sandbox, peers);
  await bus?.join("lead");
  const busSend = bus?.cliSend("lead", MESSAGE);
  const ms = await interleave(samples(20), {
    crewline: timed(() => crewline.cli("send", "lead", MESSAGE)),
    bus: busSend && timed(() => run(busSend)),
    node: floors.bareNode(),
  });
  return versus("One CLI send", median(ms.crewline), "ms", [
    { name: "agent-bus", value: median(ms.bus), atMost: 0.7 },
    { name: "bare Node", value: median(ms.node), atMost: 2.1 },
  ]);
}

async function footprint({ sandbox, floors, peers, samples }: Bench, crewline: Crewline): Promise<Row[]> {
  async function memory(command: Command | undefined): Promise<number> {
    if (!command) return Number.NaN;
    const listed = await sandbox.connect(command);
    await listed.toolBytes();
    return residentMegabytes(listed.pid);
  }
  const own = await memory(await crewline.server("alice"));
  const others = [
    { name: "agent-bus", value: await memory(await agentBus(sandbox, peers)?.server("alice")) },
    { name: "agent-tasks", value: await memory(await agentTasks(sandbox, peers)?.server("alice")) },
    { name: "bundled echo server", value: await memory(await floors.tunedEchoServer()) },
  ];

  // A member spends its idle time inside a wait, which is the costlier way to idle.
  const [waiter, lead] = [await crewline.join("bob"), await crewline.join("lead")];
  const waiting = waiter.wait();
  // About 8 s after a start, V8 collects garbage once, for some 60 ms. That is no part of idling.
  await sleep(samples(12_000));
  const idle = await cpuPercent(waiter.server.pid, samples(15_000));
  await Promise.all([waiting, lead.send("bob", MESSAGE)]);

  return [
    { measure: "Memory after listing", value: own, unit: "MB", atMost: 65 },
    ...versus("Memory after listing", own, "MB", others),
    { measure: "Idle CPU, in a wait", value: idle, unit: "%", atMost: 0.2 },
  ];
}
