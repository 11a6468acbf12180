import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface OwnCommands {
  check_command?: string;
  setup_command?: string;
}

/** By lockfile. Bun's own `bun test` would ignore the script. */
const NODE_MANAGERS: [lockfile: string, check: string, setup: string][] = [
  ["pnpm-lock.yaml", "pnpm test", "pnpm install --frozen-lockfile"],
  ["yarn.lock", "yarn test", "yarn install --frozen-lockfile"],
  ["bun.lock", "bun run test", "bun install --frozen-lockfile"],
  ["package-lock.json", "npm test", "npm ci"],
];

/** The first whose file is there, with that in it, decides. */
const OTHERS: [file: string, sign: RegExp, check: string, setup?: string][] = [
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ["uv.lock", /^name = "pytest"/m, "uv run pytest", "uv sync"],
  ["poetry.lock", /^name = "pytest"/m, "poetry run pytest", "poetry install"],
  ["Makefile", /^test *:/m, "make test"],
  ["pyproject.toml", /pytest/, "python -m pytest"],
  ["gradlew", /^/, "./gradlew test"],
  ["pom.xml", /^/, "mvn test"],
];

/** How the project in this folder seems to be tested and set up. Nothing is run to find out. */
export function ownCommands(folder: string): OwnCommands {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const holds = (name: string, sign: RegExp): boolean =>
    has(name) && sign.test(readFileSync(join(folder, name), "utf8"));
  if (holds("package.json", /"test"\s*:\s*"(?!echo \\"Error)/)) {
    const [, check_command = "npm test", setup] = NODE_MANAGERS.find(([lockfile]) => has(lockfile)) ?? [];
    // A copy of node_modules is quicker than an install.
    return { check_command, ...(setup && !has("node_modules") && { setup_command: setup }) };
  }
  const [, , check_command, setup_command] = OTHERS.find(([file, sign]) => holds(file, sign)) ?? [];
  return { ...(check_command && { check_command }), ...(setup_command && { setup_command }) };
}
