import { readdirSync } from "node:fs";
import { availableParallelism, cpus, release, type } from "node:os";
import { basename } from "node:path";
import { Argument, InvalidArgumentError, program } from "commander";
import { Floors } from "./floors/floors.ts";
import type { PeerCommands } from "./products/peers.ts";
import { Sandbox } from "./sandbox.ts";
import type { JobOptions, Row, Section } from "./section.ts";
import { table, verdict } from "./table.ts";

type Switches = Partial<Record<"quick" | "detail" | "markdown", boolean>>;

const known = readdirSync(new URL("sections", import.meta.url)).map((file) => basename(file, ".ts"));
const words = (command: string): string[] => command.split(" ");

function whole(typed: string): number {
  if (/^[1-9]\d{0,5}$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError("Give a whole number from 1 up.");
}

program
  .name("npm run bench --")
  .description("Measures Crewline beside the floors of this machine, and beside the peers that you name. Linux only.")
  .addArgument(new Argument("[sections...]", "what to measure besides the floors; all by default").choices(known))
  .option("--quick", "few samples and small sizes: shows that it runs, not how fast")
  .option("--detail", "show every job, and every cell of the scaling matrix")
  .option("--markdown", "print the table as Markdown")
  .option("--seeds <n>", "job: how many jobs", whole, 20)
  .option("--first-seed <n>", "job: the seed of the first", whole, 1)
  .option("--job-seconds <n>", "job: how long each takes at best", whole, 60)
  .option("--job-gap <n>", "job: seconds between the starts of two jobs", whole, 12)
  .option("--replay <repository>", "job: take the last commits of this repository as the tasks")
  .option("--commits <n>", "job: how many commits to replay", whole, 24)
  .option("--agent-bus <command>", "starts the MCP server of agent-bus", words)
  .option("--agent-bus-cli <command>", "starts the CLI of agent-bus", words)
  .option("--agent-tasks <command>", "starts the MCP server of agent-tasks", words)
  .parse();
const {
  quick = false,
  detail = false,
  markdown = false,
  ...options
} = program.opts<PeerCommands & JobOptions & Switches>();

async function measure(name: string): Promise<Row[]> {
  const section: { default: Section } = await import(`./sections/${name}.ts`);
  const sandbox = new Sandbox();
  const samples = (full: number): number => (quick ? Math.ceil(full / 10) : full);
  try {
    return await section.default({
      sandbox,
      floors: new Floors(sandbox),
      peers: options,
      job: options,
      quick,
      samples,
    });
  } finally {
    await sandbox.close();
  }
}

const results = new Map<string, Row[]>();
for (const name of new Set(["floors", ...(program.args.length > 0 ? program.args : known)])) {
  const start = performance.now();
  try {
    results.set(name, await measure(name));
    console.error(`${name}: ${Math.round((performance.now() - start) / 1000)} s`);
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
}

const verdicts = [...results.values()].flat().map(verdict).filter(Boolean);
console.log(`\n${table(results, { detail, markdown })}\n`);
console.log(`${verdicts.filter((each) => each === "met").length} of ${verdicts.length} targets met.`);
console.log(`Node ${process.version}, ${type()} ${release()}, ${availableParallelism()} × ${cpus()[0]?.model}.`);
if (quick) console.log("This was a quick run: its figures are rough.");
