import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorktreeCrew } from "../../worktrees/team.ts";

const EVENTS = ["reference-transaction", "post-merge", "post-checkout", "post-index-change"];

test("with a git that takes hooks from its config, work lands, is signed at the merge, and only commit-msg and pre-push run", async () => {
  const { root, dir, spawn, addTasks, git, ok, run, subjects } = await createWorktreeCrew({
    check_command: "true",
  });
  const ran = join(root, "ran");
  git(dir, "config", "hook.trap.command", `touch ${ran}; true`);
  for (const event of EVENTS) git(dir, "config", "--add", "hook.trap.event", event);
  git(dir, "config", "hook.style.command", "grep -q ^feat:");
  git(dir, "config", "hook.style.event", "commit-msg");

  const [alice, bob] = [await spawn("alice", "!hang"), await spawn("bob", "!hang")];
  await addTasks("a", "b");
  await bob.start("b", { "a.txt": "bob\n" });
  await alice.start("a", { "a.txt": "alice\n" });
  expect(await alice.refused()).toContain("TEAM_MESSAGE_REFUSED");
  await alice.complete({ message: "feat: a" });
  expect(await bob.refused()).toContain("TEAM_MERGE_CONFLICT");
  bob.write({ "a.txt": "both\n" });
  await bob.complete({ message: "feat: b" });
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(root, "key")]);
  const signing = {
    "user.name": "Pat",
    "user.email": "pat@example.com",
    "user.signingKey": join(root, "key"),
    "gpg.format": "ssh",
  };
  for (const setting of Object.entries({ ...signing, "commit.gpgSign": "true" })) git(dir, "config", ...setting);
  git(dir, "clone", "--bare", dir, join(root, "remote.git"));
  git(dir, "remote", "add", "origin", join(root, "remote.git"));
  git(dir, "config", "hook.scan.command", "cat a.txt -; false");
  git(dir, "config", "hook.scan.event", "pre-push");
  expect((await run(["pr", "--branch=work"])).stderr).toMatch(/PUSH_REFUSED.*both\nHEAD \w+ refs\/heads\/work 0+\n/s);
  await ok(["merge"]);
  for (const commit of ["HEAD", "HEAD~"])
    expect(git(dir, "cat-file", "commit", commit)).toContain("BEGIN SSH SIGNATURE");
  await ok(["shutdown", "alice"]);
  expect([subjects(), existsSync(ran)]).toEqual([["feat: a", "feat: b"], false]);

  git(dir, "switch", "-c", "proof");
  expect(existsSync(ran)).toBe(true);
});
