import { interleave, median } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";
import { starting } from "../workloads.ts";

export default async function floors({ sandbox, floors, samples }: Bench): Promise<Row[]> {
  const starts = await interleave(samples(10), {
    node: floors.bareNode(),
    echo: starting(sandbox, floors.echoServer()),
    tuned: starting(sandbox, await floors.tunedEchoServer()),
  });
  const calls = await interleave(samples(1000), { echo: await floors.echoCall(), commit: await floors.commit() });
  const { wake } = await interleave(samples(40), { wake: await floors.wake() });
  const { rate } = await interleave(samples(3), { rate: await floors.contendedCommits(8, samples(200)) });
  return [
    { measure: "Bare Node, spawn to exit", value: median(starts.node), unit: "ms" },
    { measure: "Echo server, spawn to tools/list", value: median(starts.echo), unit: "ms" },
    { measure: "The same, bundled and code-cached", value: median(starts.tuned), unit: "ms" },
    { measure: "Echo call through the SDK", value: median(calls.echo), unit: "ms" },
    { measure: "Fsynced SQLite commit", value: median(calls.commit), unit: "ms" },
    { measure: "Commit, then wake another process", value: median(wake), unit: "ms" },
    { measure: "8 processes, bare commits", value: median(rate), unit: "/s" },
  ];
}
