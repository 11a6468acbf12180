import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { withFirstCommit, writeFiles } from "../../worktrees/repository.ts";
import { callTool, gate, say, shell, writeFile } from "../support/steps.ts";
import { createRemoteCrew } from "./support.ts";

const complete = (args = {}) => callTool("claim_task", { status: "completed", ...args });

test("a teammate on another host starts from the tip, is checked there, and its work is reviewed and lands", async () => {
  const crew = await createRemoteCrew();
  const { ok, json, model, far, dir } = crew;
  const { git } = withFirstCommit(crew, { ".gitignore": "made-by-setup\nhidden.js\n", "shared.txt": "base\n" });
  // Only the far host has this variable.
  const check = 'test -n "$SCRIPTED_MODEL_KEY" && test -e made-by-setup && ! test -e broken';
  await ok(["init", `--set=check_command=${check}`, "--set=setup_command=touch made-by-setup"]);
  await ok(["task", "import", "-"], {
    input: JSON.stringify([
      { task_id: "a", title: "First", assignee: "alice", reviewers: ["user"] },
      { task_id: "b", title: "Second", assignee: "bob" },
    ]),
  });
  const alice = model.script(
    { member: "alice" },
    callTool("claim_task"),
    shell('echo alice > shared.txt; echo "$CREWLINE_PORT" > port.txt; touch broken; echo 1 > hidden.js'),
    complete(),
    complete({ paths: ["hidden.js"] }),
    shell("rm broken"),
    complete(),
  );
  const handingIn = gate(complete());
  const bob = model.script(
    { member: "bob" },
    callTool("claim_task"),
    shell("echo bob > shared.txt && git commit -qam Mine"),
    handingIn,
    shell("cat shared.txt hidden.js; echo both > shared.txt"),
    complete(),
  );

  await Promise.all([
    ok(["spawn", "alice", "--cli=claude", "--isolation=worktree"]),
    ok(["spawn", "bob", "--cli=codex", "--isolation=worktree"]),
  ]);

  await eventually(async () => expect((await json(["task", "list"])).tasks[0].status).toBe("in_review"));
  expect(alice.requests[3].news).toMatch(/Git ignores these new source files.*hidden\.js/);
  expect(alice.requests[4].news).toContain("TEAM_CHECK_FAILED");
  expect(await ok(["task", "diff", "a"])).toMatch(/\+\d{5}\n.*-base\n\+alice/s);
  await handingIn.reached;
  const mirror = (await json(["worktrees"])).worktrees.find(({ name }) => name === "bob").path;
  writeFiles(mirror, { "by-hand.txt": "Mine\n" });
  await ok(["task", "verify", "a", "pass"]);
  await eventually(async () => expect(await crew.events("change.landed")).toHaveLength(1));
  handingIn.release();
  await ok(["wait", "--until=completed"]);
  expect(bob.requests[3].news).toContain("TEAM_MERGE_CONFLICT");
  expect(bob.requests[4].news).toMatch(/<<<<<<<.*alice.*bob.*>>>>>>>.*\n1\n/s);

  const { saved } = await json(["worktrees"]);
  expect(saved.map(({ commit }) => git(dir, "show", `${commit}:by-hand.txt`))).toEqual(["Mine"]);

  await ok(["merge"]);
  expect(git(dir, "log", "--format=%s", "-2")).toBe("Second\nFirst");
  expect(git(dir, "ls-files").split("\n")).toEqual([".gitignore", "hidden.js", "port.txt", "shared.txt"]);
  expect(readFileSync(join(dir, "shared.txt"), "utf8")).toBe("both\n");
  expect(await ok(["shutdown", "bob"])).not.toContain("kept");
  expect(await crew.events("request.opened")).toEqual([]);
  await ok(["finish"]);
  expect(far.sandbox.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(far.sandbox.git("status", "--short") + far.sandbox.git("for-each-ref", "--format=%(refname)")).toBe(
    "refs/heads/main",
  );
});

test("a task that leaves another host takes its edits along, with a note, even if the host is down", async () => {
  const crew = await createRemoteCrew({ here: { ssh: undefined, cwd: undefined, command: "cat" } });
  const { ok, json, run, model, reaches, dir, far } = crew;
  const { git } = withFirstCommit(crew);
  const alice = model.script(
    { member: "alice" },
    callTool("claim_task"),
    writeFile("half.txt", "half\n"),
    say("Tired"),
  );
  await ok(["task", "create", "Write it", "--assignee=alice"]);
  const { cwd: there } = await json(["spawn", "alice", "--cli=codex", "--isolation=worktree"]);
  await alice.finished();
  await reaches("alice", "idle");
  const { cwd } = await json(["spawn", "bob", "--cli=here", "--isolation=worktree"]);

  await ok(["task", "update", "task-1", "--assignee=bob"]);

  await eventually(async () => expect(await ok(["logs", "bob"])).toMatch(/alice worked on task-1.*Tired.*\+half/s));
  expect(readdirSync(cwd)).toContain("half.txt");
  await eventually(() => expect(existsSync(join(there.replace("far:", ""), "half.txt"))).toBe(false));

  await ok(["task", "update", "task-1", "--assignee=alice"]);
  await alice.request("bob worked on task-1");
  await eventually(() => expect(readdirSync(cwd)).not.toContain("half.txt"));
  far.sandbox.write("near-bin/ssh", "#!/bin/sh\nexit 255\n");
  await ok(["task", "update", "task-1", "--assignee=bob"]);
  await eventually(() => expect(readdirSync(cwd)).toContain("half.txt"));

  writeFiles(dir, { ".gitattributes": "*.bin filter=lfs\n", "big.bin": "" });
  git(dir, "add", ".");
  expect((await run(["spawn", "carol", "--cli=codex", "--isolation=worktree"])).stderr).toContain("uses Git LFS");
});
