import { program } from "commander";
import { Sandbox } from "../../../bench/sandbox.ts";
import { checkLandings, landingFigures } from "./checker.ts";
import { type LandingOptions, runLandings } from "./round.ts";

const options = program
  .name("npm run faults:landing --")
  .description("Lands changes under kills, conflicts, flaky checks and a moving base, then checks both branches.")
  .option("--landings <number>", "how many changes to land", Number, 1000)
  .option("--seed <number>", "fixes the tasks and the person's moves", Number, Math.floor(Math.random() * 1e6))
  .option("--kill-one-in <number>", "how many git commands there are to a kill", Number, 300)
  .parse()
  .opts<LandingOptions>();

console.log(`Seed ${options.seed}`);
const sandbox = new Sandbox();
const aftermath = await runLandings(sandbox, options);
const violations = checkLandings(aftermath);
console.table({ ...landingFigures(aftermath), violations: violations.length });
if (violations.length === 0) await sandbox.close();
else {
  console.error(
    `${violations.slice(0, 20).join("\n")}\nThe repository is ${aftermath.git("rev-parse", "--show-toplevel")}`,
  );
  process.exit(1);
}
