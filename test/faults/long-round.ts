import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { check } from "./checker/check.ts";
import { figuresOf } from "./figures.ts";
import { peakWalBytes, WAL_BOUND } from "./harness/crowd.ts";
import { type RoundOptions, runRound } from "./harness/round.ts";

const options = program
  .name("npm run faults --")
  .description("Kills, pauses and cancels a working team, then checks that nothing was lost.")
  .option("--kills <number>", "how many servers to kill", Number, 1000)
  .option("--seed <number>", "fixes the random choices", Number, Math.floor(Math.random() * 1e6))
  .option("--journal <url>", "a postgres:// URL or a path, in place of a new SQLite file")
  .option("--writes <number>", "how many writes the WAL must stay bounded under; 0 skips that", Number, 100_000)
  .parse()
  .opts<RoundOptions & { writes: number }>();

console.log(`Seed ${options.seed}`);
const history = await runRound(options);
const violations = check(history);
console.table({ ...figuresOf(history), violations: violations.length });
if (violations.length > 0) {
  const file = join(mkdtempSync(join(tmpdir(), "crewline-faults-")), "history.json");
  writeFileSync(file, JSON.stringify(history));
  console.error(`${violations.slice(0, 20).join("\n")}\nThe whole history is in ${file}`);
  process.exitCode = 1;
}

if (options.writes > 0 && !options.journal) {
  const peak = await peakWalBytes(options.writes);
  console.log(`With 20 waiters and ${options.writes} writes, the WAL reached ${(peak / 2 ** 20).toFixed(1)} MiB.`);
  if (peak > WAL_BOUND) process.exitCode = 1;
}
