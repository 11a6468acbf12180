// Writes every generated file. With --check it writes nothing, and fails if one is out of date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { teamFileSchemaFiles } from "../src/setup/team-file/schema.ts";
import { referencePages } from "./reference.ts";
import { skillCopies } from "./skills.ts";

const files = { ...(await referencePages()), ...skillCopies(), ...teamFileSchemaFiles() };

for (const [path, content] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, "utf8") === content) continue;
  if (process.argv.includes("--check")) {
    console.error(`${path} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
