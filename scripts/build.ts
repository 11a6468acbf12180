import { rmSync, writeFileSync } from "node:fs";
import { buildBoard } from "./build-board.ts";
import { buildLibrary } from "./build-library.ts";
import { buildPrograms } from "./build-programs.ts";
import { licencesOf } from "./licences.ts";

rmSync("dist", { recursive: true, force: true });
const [programs, board] = await Promise.all([buildPrograms(), buildBoard(), buildLibrary()]);
// Written last, so it also dates a finished build.
writeFileSync("dist/THIRD_PARTY_LICENSES.txt", licencesOf([...programs, ...board]));
