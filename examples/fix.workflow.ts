// Fixes each failing test file in a worktree of its own, then asks before it merges the fixes that pass.
//
//   crewline run examples/fix.workflow.ts test/*.test.js
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { WorkflowContext } from "crewline";

const run = promisify(execFile);

/** What the test printed, if it fails in that folder. Put your own test command here. */
function failureOf(test: string, cwd = "."): Promise<string | undefined> {
  return run("node", ["--test", test], { cwd }).then(
    () => undefined,
    (error) => `${error.stdout}${error.stderr}`,
  );
}

export default async function ({ conversation, human, pipeline, phase, log, args }: WorkflowContext) {
  const failing: string[] = [];
  for (const test of args) if (await failureOf(test)) failing.push(test);
  log(`${failing.length} of ${args.length} test files fail`);

  phase("Fix");
  const fixes = await pipeline(failing, async (test, _, index) => {
    const fixer = conversation({ cli: index % 2 === 0 ? "claude" : "codex", isolation: "worktree" });
    // A test's output holds timings. In a prompt, it would make a resumed run do the step again.
    const prompts = [`Make \`node --test ${test}\` pass. Do not change the test.`, `${test} still fails. Try again.`];
    for (const prompt of prompts) {
      const summary = await fixer.send(prompt, { label: test });
      const { worktree } = fixer;
      // This runs the worker's code with your rights, as running the tests on its branch would.
      if (worktree && !(await failureOf(test, worktree.path))) return [{ test, summary, branch: worktree.branch }];
    }
    return [];
  });
  const fixed = fixes.flat();

  phase("Merge");
  if (fixed.length > 0)
    await human(`Merge these?\n${fixed.map(({ test, branch }) => `${branch} fixes ${test}`).join("\n")}`);
  for (const { branch } of fixed) await run("git", ["merge", "--no-edit", branch]);
  return { fixed, unfixed: failing.filter((test) => !fixed.some((fix) => fix.test === test)) };
}
