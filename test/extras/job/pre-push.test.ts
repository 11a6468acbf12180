import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../worktrees/repository.ts";
import { createWorktreeCrew } from "../../worktrees/team.ts";

/** The pre-commit framework starts with `git write-tree`, which locks the index. */
const SCANNER = `#!/bin/sh
git write-tree >/dev/null || exit 2
touch "$HOME/escaped" 2>/dev/null
read from commit to before
echo "$1 $to $before has $(cat *.txt)"
! git grep -q hunter2 "$commit"
`;

test("the person's pre-push hook judges the commit that pr would push, in the sandbox", async () => {
  const { root, dir, home, git, run, ok, spawn, addTasks } = await createWorktreeCrew();
  const bare = join(root, "remote.git");
  git(root, "clone", "--bare", dir, bare);
  git(dir, "remote", "add", "origin", bare);
  function install(path: string) {
    writeFiles(dir, { [path]: SCANNER });
    chmodSync(join(dir, path), 0o755);
  }
  await addTasks("a", "b");
  const alice = await spawn("alice", "!hang");
  install(".git/hooks/pre-push");
  await alice.does("a", { "a.txt": "harmless\n" });
  await ok(["pr", "--branch=work"]);
  const pushed = git(bare, "rev-parse", "work");

  await alice.does("b", { "a.txt": "hunter2\n" });
  const refusal = new RegExp(`PUSH_REFUSED.*--no-verify.*origin refs/heads/work ${pushed} has .*hunter2`, "s");
  expect(await run(["pr"])).toMatchObject({ code: 1, stderr: expect.stringMatching(refusal) });

  // As Husky has it: in a folder that only the person's checkout has.
  writeFiles(dir, { ".git/hooks/pre-push": "#!/bin/sh\n" });
  install(".husky/_/pre-push");
  git(dir, "config", "core.hooksPath", ".husky/_");
  expect((await run(["pr"])).stderr).toMatch(refusal);
  expect([git(bare, "rev-parse", "work"), existsSync(join(home, "escaped"))]).toEqual([pushed, false]);

  await ok(["pr", "--no-verify"]);
  expect(git(bare, "show", "work:a.txt")).toBe("hunter2");
});
