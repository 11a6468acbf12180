import { rmSync } from "node:fs";
import { buildBoard } from "./build-board.ts";
import { buildLibrary } from "./build-library.ts";
import { buildPrograms } from "./build-programs.ts";

rmSync("dist", { recursive: true, force: true });
await Promise.all([buildPrograms(), buildLibrary(), buildBoard()]);
