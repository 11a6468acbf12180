import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { createBusyPair } from "./team.ts";

const weighted = <Name extends string>(weights: Record<Name, number>) =>
  fc.constantFrom(...(Object.entries<number>(weights).flatMap(([name, weight]) => Array(weight).fill(name)) as Name[]));

/** Ordinary git commands. `NEW` stands for a new name. */
const TEAMMATES_GIT = [
  "add --all; commit -m Work",
  "add --all; commit --amend --no-edit",
  "add --all; commit -m Work; switch -c NEW",
  "add --all; commit -m Work; reset --soft HEAD~",
  "switch -c NEW; add --all; commit -m Work",
  "add --all; commit -m Work; switch --detach HEAD~; switch -c NEW",
  "add --all; commit -m Work; merge --no-edit main",
  "stash --include-untracked; stash pop",
];
const PERSONS_GIT = [
  "commit -m Mine",
  "commit --amend --no-edit",
  "commit -m Mine; rebase --force-rebase HEAD~",
  "commit -m Mine; gc --prune=now",
];

const step = fc.record({
  action: weighted({ work: 8, complete: 6, git: 3, vote: 3, cancel: 1, release: 1, reassign: 1, person: 2, merge: 1 }),
  who: fc.constantFrom(0, 1),
  choice: fc.nat(1_000),
});

// Each edit is a new file, so that its fate can be followed.
test("whatever anyone does, exactly the accepted work lands, and every other edit can be got back", {
  timeout: 600_000,
}, async () => {
  const project = await createBusyPair({ max_review_rounds: 20 });
  const { dir, alice, bob, git, ok, json, events } = project;
  const lead = await connect(project);
  const members = [
    { ...alice, name: "alice" },
    { ...bob, name: "bob" },
  ];
  const isEdit = (name: string) => name.startsWith("edit-");
  const written = new Set<string>();
  /** The tasks that an edit was made for, and the edits that were in the worktree at each task's last hand-in. */
  const [madeFor, handedIn] = [new Map<string, string>(), new Map<string, string[]>()];
  let count = 0;

  function runGit(cwd: string, line: string) {
    try {
      for (const command of line.replace("NEW", `side-${count++}`).split("; ")) git(cwd, ...command.split(" "));
    } catch {
      // Git refuses some, as when there is nothing to commit.
    }
  }

  async function take({ action, who, choice }) {
    const [member, other] = [members[who], members[1 - who]];
    const held = new RegExp(`^(\\S+) \\[(\\w+) @${member.name}\\]`, "m").exec(await lead.call("view_task"));
    const [, task_id, status] = held ?? [];
    const attempt = async (args: object) => (await member.mcp()).attempt("claim_task", args);
    if (action === "work") {
      if (!held)
        await lead.call("create_task", { tasks: [{ title: "Work", reviewers: choice % 3 === 0 ? ["lead"] : [] }] });
      // Now and then it edits with no task, or after its hand-in.
      const claimed = choice % 7 === 0 ? undefined : /^(\S+) \[in_progress/m.exec((await attempt({})).text)?.[1];
      const name = `edit-${count++}`;
      writeFileSync(join(member.cwd, name), name);
      written.add(name);
      if (claimed) madeFor.set(name, claimed);
    } else if (action === "complete" && status === "in_progress") {
      await attempt({ task_id });
      const present = readdirSync(member.cwd).filter(isEdit);
      if (!(await attempt({ status: "completed" })).isError) handedIn.set(task_id, present);
    } else if (action === "git") runGit(member.cwd, TEAMMATES_GIT[choice % TEAMMATES_GIT.length]);
    else if (action === "person") {
      writeFileSync(join(dir, `mine-${count++}`), "");
      runGit(dir, `add --all; ${PERSONS_GIT[choice % PERSONS_GIT.length]}`);
    } else if (action === "merge") await lead.call("merge_work");
    else if (action === "vote" && status === "in_review") {
      await lead.call("verify_task", { task_id, decision: choice % 3 === 0 ? "fail" : "pass", feedback: "No" });
    } else if (held && action === "reassign") await lead.attempt("update_task", { task_id, assignee: other.name });
    else if (held && (action === "cancel" || action === "release"))
      await lead.attempt("update_task", { task_id, action });
  }

  async function checkPromise() {
    await ok(["merge"]);
    const merged = git(dir, "ls-files").split("\n").filter(isEdit);
    const completed = (await events("task.completed")).map(({ task_id }) => task_id);
    expect(merged.toSorted()).toEqual([...new Set(completed.flatMap((id) => handedIn.get(id)))].sort());
    expect(merged.filter((name) => madeFor.has(name) && !completed.includes(madeFor.get(name)))).toEqual([]);

    const { saved } = await json(["worktrees"]);
    const sides = git(dir, "branch", "--format=%(refname)").split("\n");
    const kept = [
      ...saved.map(({ commit }) => commit),
      ...sides,
      ...(await events("change.handed_in")).map(({ commit }) => commit),
    ];
    const found = new Set(kept.flatMap((commit) => git(dir, "ls-tree", "--name-only", commit).split("\n")));
    const isInWorktree = (name: string) => members.some(({ cwd }) => existsSync(join(cwd, name)));
    expect([...written].filter((name) => !found.has(name) && !isInWorktree(name))).toEqual([]);
    return merged.length;
  }

  // Each run goes on from the last one's state, so a failure cannot be shrunk.
  let landed = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 30 }), async (steps) => {
    for (const each of steps) await take(each);
    landed = await checkPromise();
  });
  const [seed, numRuns] = [Number(process.env.FUZZ_SEED ?? 1), 2 * Number(process.env.FUZZ_SCALE ?? 1)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true, unbiased: true });
  expect(landed).toBeGreaterThan(3);
});
