// Lets `npm start` and `npm test` work in a fresh clone. Plain JavaScript, since nothing is installed yet.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
// Progress goes to stderr, to leave stdout to the command that follows.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

const built = modified("dist/THIRD_PARTY_LICENSES.txt");
const isStale = ["package.json", ...within("src"), ...within("scripts")].some((path) => modified(path) > built);

// Installing also builds. A needless build would pull the files from under running servers.
if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) run("npm ci --include=dev");
else if (isStale) run("npm run --silent build");
