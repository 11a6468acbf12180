// npm runs this after installing a checkout, and before packing one. Plain JavaScript, since nothing may be installed.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitSource } = process.env;
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// npm would link the command to its temporary clone, delete the clone and report success.
if (gitSource && npm_config_global === "true" && npm_config_install_links !== "true") {
  console.error("npm cannot install Crewline globally from git this way. Add --install-links to the command.");
  process.exit(1);
}

// A global install leaves out the build's tools. Installing them runs this script again, which then builds.
run(existsSync("node_modules/tsx") ? "npm run build" : "npm ci --include=dev --global=false --prefix .");
