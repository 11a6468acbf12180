import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crewline } from "../products/crewline.ts";
import { interleave, median, timed } from "../sampling.ts";
import { type Bench, type Row, versus } from "../section.ts";
import { MESSAGE, starting } from "../workloads.ts";

/** The library in this process, and a workflow's resume. */
export default async function library(bench: Bench): Promise<Row[]> {
  return [...(await call(bench)), ...(await resume(bench))];
}

async function call({ sandbox, floors, samples }: Bench): Promise<Row[]> {
  const built = new URL("../../dist/index.js", import.meta.url).href;
  const { openTeam }: typeof import("../../src/library/index.ts") = await import(built);
  const crewline = await Crewline.open(sandbox);
  const team = await openTeam({ descriptor: await crewline.descriptor("alice") });
  try {
    const ms = await interleave(samples(2000), {
      send: timed(() => team.sendMessage({ to: "lead", content: MESSAGE })),
      floor: await floors.commit(),
    });
    return versus("Library send, p50", median(ms.send), "ms", [
      { name: "bare commit", value: median(ms.floor), atMost: 2 },
    ]);
  } finally {
    await team.close();
  }
}

async function resume({ sandbox, samples }: Bench): Promise<Row[]> {
  const steps = samples(1000);
  const crewline = await Crewline.open(sandbox, { clis: JSON.stringify({ echo: { command: "cat" } }) });
  writeFileSync(
    join(crewline.home, "steps.ts"),
    `export default async ({ agent, pipeline }: import("crewline").WorkflowContext) =>
       pipeline([...Array(${steps / 2}).keys()], (item) => agent(item + " ${MESSAGE}"), (said) => agent(said + "?"));`,
  );
  const run = (...flags: string[]): Promise<string> => crewline.cli("run", "steps.ts", "--cli", "echo", ...flags);
  await run();
  const ms = await interleave(samples(20), {
    resume: timed(() => run("--resume")),
    start: starting(sandbox, await crewline.server("alice")),
  });
  const finished = (await crewline.cli("log")).split("step.finished").length - 1;
  if (finished !== steps) throw new Error(`${finished} steps were done instead of ${steps}.`);
  return versus(`Resume ${steps.toLocaleString("en")} finished steps, whole process`, median(ms.resume), "ms", [
    { name: "server start", value: median(ms.start), atMost: 3 },
  ]);
}
