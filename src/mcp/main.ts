// Every agent pays for the server's start, so plain `crewline mcp` has an entry without the command-line parser.
import { exitWith } from "../cli/output.ts";
import { serveOverStdio } from "./stdio/serve.ts";

serveOverStdio().catch(exitWith);
