// Lets `npm start` and `npm test` work in a fresh clone. Plain JavaScript, since nothing is installed yet.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = modified("node_modules/.package-lock.json") >= modified("package-lock.json");

// Installing also builds. Progress goes to stderr, to leave stdout to the command that follows.
execSync(isInstalled ? "npm run --silent build" : "npm ci --include=dev", { stdio: ["ignore", 2, 2] });
