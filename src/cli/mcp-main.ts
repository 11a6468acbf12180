// Every agent pays for the server's start, so plain `crewline mcp` has an entry without the command-line parser.

import { serveOverStdio } from "../mcp/stdio/serve.ts";
import { exitWith } from "./output.ts";

serveOverStdio().catch(exitWith);
