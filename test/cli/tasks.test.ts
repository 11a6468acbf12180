import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

async function board(tasks: object[]) {
  const project = createProject();
  const [alice, bob] = [await project.invite("alice"), await project.invite("bob")];
  await project.ok(["task", "import", "-"], { input: JSON.stringify({ tasks }) });
  const task = (line: string, as?) => project.ok(["task", ...line.split(" ")], as);
  const refused = async (line: string, as?) => {
    const { code, stderr } = await project.run(["task", ...line.split(" ")], as);
    expect({ line, code }).toEqual({ line, code: 1 });
    return stderr;
  };
  return { project, alice, bob, task, refused, get: (id: string) => project.json(["task", "get", id]) };
}

const chain = [
  { task_id: "a", title: "A" },
  { task_id: "b", title: "B", depends_on: ["a"] },
];

test("the list gives only the latest finished tasks when asked, and counts the rest", async () => {
  const project = createProject();
  await project.ok(["task", "import", "-"], { input: "[{title: One}, {title: Two}, {title: Three}]" });
  for (const id of ["task-2", "task-1"]) await project.ok(["task", "update", id, "--cancel"]);
  expect(await project.ok(["task", "list", "--finished", "1"])).toMatch(/One\n.*Three\nNot shown: 1 that finished/);
  expect((await project.json(["task", "list"])).tasks).toHaveLength(3);
});

test("a batch with a cycle names the path and stores nothing", async () => {
  const { project } = await board(chain);
  const before = await project.log();
  const tasks = [{ title: "Fine" }, { task_id: "c", title: "C", depends_on: ["b"], depended_by: ["a"] }];
  const { stderr } = await project.run(["task", "import", "-"], { input: JSON.stringify(tasks) });
  expect(stderr).toMatch(/^TEAM_TASK_DEPENDENCY_CYCLE: .*c -> b -> a -> c\./);
  expect(await project.log()).toEqual(before);
});

test("a member holds one task, and only ready ones", async () => {
  const { task, refused, alice, bob } = await board([...chain, { task_id: "c", title: "C" }]);
  expect(await refused("claim b", alice)).toContain("TEAM_TASK_BLOCKED: b waits for a.");
  await task("claim a", alice);
  expect(await refused("claim c", alice)).toContain("alice already holds a");
  expect(await refused("complete a", bob)).toContain("a belongs to alice");
  expect(await task("claim", alice)).toContain("a [in_progress @alice] rev 2");
  expect(await task("complete", alice)).toContain("Now ready: b.");
});

test("a stale revision is refused, and an update applies whole or not at all", async () => {
  const { task, refused, get } = await board(chain);
  await task("update a --title First --expected-revision 1");
  expect(await refused("update a --title Second --expected-revision 1")).toContain("a is at revision 2, not 1");
  expect(await refused("update a --title Second --assignee nobody")).toContain("TEAM_MEMBER_NOT_FOUND");
  expect(await refused("update a --depends-on b")).toContain("a -> b -> a");
  expect(await get("a")).toMatchObject({ title: "First", revision: 2, depends_on: [] });
});

test("reassigning swaps the owner in one step and mails both", async () => {
  const { project, task, get, alice, bob } = await board(chain);
  await task("claim a", alice);
  await task("update a --assignee bob");
  expect(await get("a")).toMatchObject({ status: "in_progress", assignee: "bob" });
  expect((await project.json(["inbox"], alice)).messages).toMatchObject([{ kind: "task-revoked", task_id: "a" }]);
  expect((await project.json(["inbox"], bob)).messages).toMatchObject([{ kind: "task-assigned", task_id: "a" }]);
  await task("update a --release", bob);
  expect(await get("a")).toMatchObject({ status: "pending", assignee: null });
});

test("cancelling frees dependents, and both the result and they say so", async () => {
  const { task, alice } = await board(chain);
  expect(await task("update a --cancel")).toContain("its work was not done: b.");
  expect(await task("claim b", alice)).toContain("After a [cancelled] A: its work was NOT done");
});

test("reopening blocks dependents again; deleting needs none, finished or not, and never frees the id", async () => {
  const { project, task, refused, get, alice } = await board(chain);
  await task("claim a", alice);
  await task("complete", alice);
  await task("update a --reopen");
  expect((await get("b")).status).toBe("blocked");
  expect(await refused("update a --delete")).toContain("TEAM_TASK_HAS_DEPENDENTS: a is a prerequisite of b.");

  await task("claim", alice);
  await task("complete --next", alice);
  await task("complete", alice);
  expect(await refused("update a --delete")).toContain("TEAM_TASK_HAS_DEPENDENTS");
  await task("update b --delete");
  await task("update a --delete");
  expect(await project.json(["task", "list"])).toEqual({ tasks: [] });
  expect((await get("a")).status).toBe("deleted");
  expect(await refused("create Again --id a")).toContain("ids are never reused");
  expect(await refused("create After --depends-on a")).toContain("TEAM_TASK_DELETED");
});

test("numbered ids go around given ones", async () => {
  const { project, task } = await board([{ title: "x" }, { task_id: "task-2", title: "y" }, { title: "z" }]);
  await task("create w --id task-9");
  await task("create v");
  const { tasks } = await project.json(["task", "list"]);
  expect(tasks.map(({ id }) => id)).toEqual(["task-1", "task-2", "task-3", "task-9", "task-10"]);
});

test("write scopes warn on overlap by whole segments, and stay inside the project", async () => {
  const { task, refused, alice, bob } = await board([
    { task_id: "a", title: "A", write_scopes: [".\\src\\"] },
    { task_id: "b", title: "B", write_scopes: ["src/api/**"] },
    { task_id: "c", title: "C", write_scopes: ["src2"] },
  ]);
  await task("claim a", alice);
  expect(await task("claim b", bob)).toContain("Write scope overlaps a (alice): src");
  expect(await task("claim c")).not.toContain("overlaps");
  for (const path of ["../x", "/etc", "C:\\x", "a//b"]) {
    expect(await refused(`create x --write-scopes ${path}`)).toContain("TEAM_INVALID_WRITE_SCOPE");
  }
});

test("a chain deeper than the call stack imports, given backwards", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_tasks=10000"]);
  const tasks = Array.from({ length: 10_000 }, (_, n) => ({
    task_id: `t${n}`,
    title: "x",
    depends_on: n < 9_999 ? [`t${n + 1}`] : [],
  }));
  await project.ok(["task", "import", "-"], { input: JSON.stringify(tasks) });
  expect((await project.json(["task", "claimable"])).tasks).toMatchObject([{ id: "t9999" }]);
  expect((await project.run(["task", "create", "More"])).stderr).toContain("10001 open tasks; the limit is 10000");
});
