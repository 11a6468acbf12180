// Fixes each failing test file in a worktree of its own, then asks before it merges the fixes that pass.
//
//   crewline run examples/fix.workflow.ts test/*.test.js
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { openTeam, type WorkflowContext } from "crewline";

const run = promisify(execFile);

/** Put your own test command here. */
function passes(test: string, cwd = "."): Promise<boolean> {
  return run("node", ["--test", test], { cwd }).then(
    () => true,
    () => false,
  );
}

export default async function ({ conversation, human, pipeline, phase, log, args }: WorkflowContext) {
  const failing: string[] = [];
  for (const test of args) if (!(await passes(test))) failing.push(test);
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
      if (worktree && (await passes(test, worktree.path))) return [{ test, summary, ...worktree }];
    }
    return [];
  });
  const fixed = fixes.flat();

  phase("Merge");
  if (fixed.length > 0)
    await human(`Merge these?\n${fixed.map(({ test, branch }) => `${branch} fixes ${test}`).join("\n")}`);
  const team = await openTeam();
  // Unlike `git merge`, this runs no hook that a worker may have written, and a conflict changes nothing.
  for (const { name } of fixed) await team.mergeWork({ name });
  await team.close();
  return { fixed, unfixed: failing.filter((test) => !fixed.some((fix) => fix.test === test)) };
}
