import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createBusyPair } from "./team.ts";

test("finish refuses undelivered work, keeps it on branches when told to, and leaves nothing for the next job", async () => {
  const crew = await createBusyPair();
  const { alice, bob, dir } = crew;
  const git = (...args: string[]) => crew.git(dir, ...args);
  await crew.addTasks("api", "docs");
  await alice.does("api", { "api.ts": "done\n" });
  await bob.start("docs", { "docs.md": "half\n" });
  writeFileSync(`${dir}/.git/info/exclude`, "*.csv\n");
  writeFileSync(`${alice.cwd}/results.csv`, "1,2\n");

  expect((await crew.run(["finish"])).stderr).toMatch(/^TEAM_UNDELIVERED.*not merged: api; bob's worktree.*docs.md/);
  expect((await crew.run(["finish", "--keep", "main"])).stderr).toContain("The branch main exists");
  const { pid, status } = await crew.member("bob");
  expect(status).toBe("working");

  const { archive, kept, report, ignored_files } = await crew.json(["finish", "--keep", "draft"]);
  expect({ kept, counts: report.counts }).toEqual({
    kept: ["draft", "draft-bob"],
    counts: { open: 1, completed: 1, cancelled: 0 },
  });
  expect([git("show", "draft:api.ts"), git("show", "draft-bob:docs.md")]).toEqual(["done", "half"]);
  expect(readFileSync(`${ignored_files}/alice/results.csv`, "utf8")).toBe("1,2\n");
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect([alice.cwd, bob.cwd].filter(existsSync)).toEqual([]);
  expect(git("worktree", "list").split("\n")).toHaveLength(1);
  expect(git("for-each-ref", "refs/heads/crewline", "refs/crewline/main")).toBe("");
  expect(git("rev-parse", `refs/crewline/${archive}/tip`)).toBe(git("rev-parse", "draft"));
  expect(await crew.ok(["logs", "bob", "--team", archive])).toContain("!hang");

  const again = await crew.spawn("alice", "!hang");
  await crew.addTasks("api");
  expect(existsSync(`${again.cwd}/api.ts`)).toBe(false);
  await again.does("api", { "api.ts": "second\n" });
  await crew.ok(["merge"]);
  expect(await crew.ok(["finish"])).toMatch(/1 completed.*Team main is empty again/s);

  await crew.ok(["prune", "--older-than", "0", "--yes"]);
  expect(existsSync(ignored_files)).toBe(false);
  expect(git("for-each-ref", "refs/crewline")).toBe("");
  expect(git("branch", "--format=%(refname:short)").split("\n")).toEqual(["draft", "draft-bob", "main"]);
});
