import { exitWith } from "./output.ts";
import { runCommandLine } from "./program.ts";

runCommandLine(process.argv.slice(2)).catch(exitWith);
