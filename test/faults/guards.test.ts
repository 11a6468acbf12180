import { join } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { program } from "../../scripts/bundles.ts";
import { installCopy } from "../support/installation.ts";
import { createProject } from "../support/project.ts";
import { check } from "./checker/check.ts";
import { runRound } from "./harness/round.ts";

/** A scratch installation whose server is built from the source with one guard cut out. */
async function launcherWithout(guard: RegExp, replacement: string) {
  const { root } = createProject({ git: false });
  const launcher = installCopy(root);
  let isCut = false;
  const cut = (source: string) => {
    isCut = true;
    return source.replace(guard, replacement);
  };
  const plugin = { name: "cut", transform: { filter: { id: /\.ts$/, code: guard }, handler: cut } };
  await build(program("mcp", join(root, "dist"), [plugin]));
  expect(isCut, `${guard} is no longer in the source`).toBe(true);
  return launcher;
}

const skipping = (name: string) => [new RegExp(`function ${name}\\([^]*?\\{\\n`), "$&return;"] as const;

test.each([
  ["the refusal of a task that is taken", [/throw(\s+new\s+Refusal\(\W+TASK_ALREADY_CLAIMED)/, "$1"], /^owners:/],
  ["the limit of one active task", skipping("requireFree"), /^owners: .* a second task/],
  ["the return of a cancelled call's mail", skipping("markUnread"), /^mail: .* (lost|never got)/],
  ["the retry key", skipping("firstAttempt"), /^doubled:/],
] as const)(
  "the checker fails a build without %s",
  async (_, [guard, replacement], violation) => {
    const launcher = await launcherWithout(guard, replacement);
    // A small round nearly always runs into the gap, but which calls meet is not fixed by the seed.
    let violations: string[] = [];
    for (let seed = 1; seed <= 5 && !violations.some((each) => violation.test(each)); seed++) {
      violations = check(await runRound({ seed, kills: 15, members: 4, withTeammates: false, launcher }));
    }
    expect(violations).toContainEqual(expect.stringMatching(violation));
  },
  600_000,
);
