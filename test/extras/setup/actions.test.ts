import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/project.ts";

/** scripts/extras.sh installs it from conda-forge. */
const ACTIONLINT = join(import.meta.dirname, "../node_modules/.conda/bin/actionlint");

test("the example job passes actionlint, which refuses a broken copy", () => {
  const job = readFileSync(join(ROOT, "examples/github-actions.yml"), "utf8");
  // With no PATH it finds no shellcheck, so the result is the same on every machine.
  const lint = (input: string) => spawnSync(ACTIONLINT, ["-"], { input, env: {}, encoding: "utf8" });
  expect(lint(job)).toMatchObject({ status: 0, stdout: "" });
  expect(lint(job.replace("inputs.plan", "inputs.plain")).stdout).toContain('"plain" is not defined');
});
