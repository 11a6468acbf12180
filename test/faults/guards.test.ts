import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, ROOT } from "../support/project.ts";
import { check } from "./checker/check.ts";
import { runRound } from "./harness/round.ts";

/** A scratch copy of the built product, with one guard cut out of it. */
function launcherWithout(guard: RegExp, replacement: string) {
  const { root } = createProject({ git: false });
  for (const part of ["bin", "dist", "package.json"]) {
    cpSync(join(ROOT, part), join(root, part), {
      recursive: true,
      filter: (path) => path !== join(ROOT, "dist", "cache"),
    });
  }
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  const bundles = readdirSync(join(root, "dist"))
    .filter((name) => name.endsWith(".cjs"))
    .map((name) => join(root, "dist", name))
    .map((path) => ({ path, source: readFileSync(path, "utf8") }))
    .filter(({ source }) => guard.test(source));
  expect(bundles.length, `${guard} is no longer in the bundle`).toBeGreaterThan(0);
  for (const { path, source } of bundles) writeFileSync(path, source.replace(guard, replacement));
  return join(root, "bin", "crewline.js");
}

const skipping = (name: string) => [new RegExp(`function\\s+${name}\\s*\\([^)]*\\)\\s*\\{`), "$&return;"] as const;

test.each([
  ["the refusal of a task that is taken", [/throw(\s+new\s+Refusal\(\W+TASK_ALREADY_CLAIMED)/, "$1"], /^owners:/],
  ["the limit of one active task", skipping("requireFree"), /^owners: .* a second task/],
  ["the return of a cancelled call's mail", skipping("markUnread"), /^mail: .* (lost|never got)/],
  ["the retry key", skipping("firstAttempt"), /^doubled:/],
] as const)(
  "the checker fails a build without %s",
  async (_, [guard, replacement], violation) => {
    const launcher = launcherWithout(guard, replacement);
    // A small round nearly always runs into the gap, but which calls meet is not fixed by the seed.
    let violations: string[] = [];
    for (let seed = 1; seed <= 5 && !violations.some((each) => violation.test(each)); seed++) {
      violations = check(await runRound({ seed, kills: 15, members: 4, launcher }));
    }
    expect(violations).toContainEqual(expect.stringMatching(violation));
  },
  600_000,
);
