import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { check } from "./checker/check.ts";
import { figuresOf } from "./figures.ts";
import { type RoundOptions, runRound } from "./harness/round.ts";

const options = program
  .name("npm run faults --")
  .description("Kills, pauses and cancels a working team, then checks that nothing was lost.")
  .option("--kills <number>", "how many servers to kill", Number, 1000)
  .option("--seed <number>", "fixes the random choices", Number, Math.floor(Math.random() * 1e6))
  .option("--journal <url>", "a postgres:// URL or a path, in place of a new SQLite file")
  .parse()
  .opts<RoundOptions>();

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
