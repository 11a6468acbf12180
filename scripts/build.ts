import { execFile } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { build } from "rolldown";
import { board, farEnd, library, program } from "./bundles.ts";
import { licencesOf } from "./licences.ts";

const PAGE = "src/web/page";

/** `npm run check` does the type checking, which keeps this quick. */
function writeLibraryTypes(): Promise<unknown> {
  const args = ["node_modules/typescript/bin/tsc", "--project", "scripts/tsconfig.library.json"];
  return promisify(execFile)(process.execPath, args);
}

function stylesheet(name: string): string {
  const text = readFileSync(`${PAGE}/styles/${name}`, "utf8");
  return text.replace(/^@import "\.\/(.+)";$/gm, (_, part: string) => stylesheet(part));
}

rmSync("dist", { recursive: true, force: true });
const [, ...bundles] = await Promise.all([
  writeLibraryTypes(),
  ...[program("cli"), program("mcp"), farEnd, library, board].map((options) => build(options)),
]);
writeFileSync("dist/board/main.css", stylesheet("main.css"));
for (const file of ["index.html", "icon.svg"]) copyFileSync(`${PAGE}/${file}`, `dist/board/${file}`);
// Written last, so it also dates a finished build.
writeFileSync("dist/THIRD_PARTY_LICENSES.txt", licencesOf(bundles.flatMap(({ output }) => output[0].moduleIds)));
