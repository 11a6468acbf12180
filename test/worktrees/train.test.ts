import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createBusyPair, read } from "./team.ts";

/** The check notes which .md files it sees, and ends only when the test lets it. It fails on two that say "clash". */
async function createPairWithHeldChecks() {
  const team = await createBusyPair();
  const folder = join(team.root, "checks");
  mkdirSync(folder);
  const hold = `seen=$(echo *.md); echo "$seen" >> ${folder}/log; until test -e "${folder}/$seen"; do sleep 0.02; done`;
  const check = `${hold}; test "$(cat *.md | grep -c clash)" -lt 2`;
  await team.ok(["init", `--set=check_command=${check}`, `--set=check_writable=${folder}`]);
  writeFileSync(join(folder, "log"), "");
  const checked = () => read(folder, "log").split("\n").filter(Boolean);
  return {
    ...team,
    checked,
    reached: (seen: string) => eventually(() => expect(checked()).toContain(seen)),
    allow: (...runs: string[]) => runs.map((seen) => writeFileSync(join(folder, seen), "")),
  };
}

test("changes that are handed in together are checked once each, as they will land", async () => {
  const { alice, bob, addTasks, checked, reached, allow, subjects, tip } = await createPairWithHeldChecks();
  await addTasks("a", "b", "c", "d");
  await bob.start("b", { "b.md": "b" });
  const a = alice.does("a", { "a.md": "a" });
  await reached("a.md");
  const b = bob.complete();
  await reached("a.md b.md");
  allow("a.md b.md", "a.md");
  expect([await a, await b]).toEqual([
    expect.stringMatching(/^a \[completed/),
    expect.stringMatching(/^b \[completed/),
  ]);

  await bob.start("d", { "d.md": "clash\n" });
  const c = alice.does("c", { "c.md": "clash\n" }, { note: "Took the name" });
  await reached("a.md b.md c.md");
  const d = bob.refused();
  await reached("a.md b.md c.md d.md");
  allow("a.md b.md c.md d.md", "a.md b.md c.md");
  expect(await d).toMatch(/CHECK_FAILED.*by alice: Took the name/s);
  expect(read(bob.cwd, "c.md")).toBe("clash\n");
  await c;
  expect([subjects(await tip()), checked().length]).toEqual([["a", "b", "c"], 4]);
});

test("a change is neither blamed for one ahead of it that fails or is killed, nor brings it in", async () => {
  const { alice, bob, addTasks, reached, allow, pathsEver, tip } = await createPairWithHeldChecks();
  await addTasks("a", "b", "c");
  allow("*.md", "b.md", "b.md c.md");
  await alice.start("a", { "a.md": "clash\nclash\n" });
  const a = alice.refused();
  await reached("a.md");
  const b = bob.does("b", { "b.md": "b" });
  await reached("a.md b.md");
  // The check of both is never let go, so b's hand-in must end it.
  allow("a.md");
  expect(await a).toContain("CHECK_FAILED");
  expect(await b).toMatch(/^b \[completed/);

  alice.write({ "a.md": "mended", "a2.md": "more" });
  const killed = alice.complete().catch(() => "killed");
  await reached("a.md a2.md b.md");
  const c = bob.does("c", { "c.md": "c" });
  await reached("a.md a2.md b.md c.md");
  allow("a.md a2.md b.md c.md");
  process.kill((await alice.mcp()).pid, "SIGKILL");
  expect([await killed, await c]).toEqual(["killed", expect.stringMatching(/^c \[completed/)]);
  expect([pathsEver(await tip()), existsSync(join(bob.cwd, "a.md"))]).toEqual([["a.txt", "b.md", "c.md"], false]);
});

test("ten features for one library land as ten commits, and each conflict is settled by its author", async () => {
  const check_command = "for name in $(cat index.txt); do test -e $name.txt || exit 1; done";
  const team = await createBusyPair({ check_command }, {}, { "index.txt": "" });
  const { dir, alice, bob, addTasks, ok, events, subjects } = team;
  const features = Array.from({ length: 10 }, (_, number) => `f${number}`);
  await addTasks(...features);
  const index = (member: typeof alice) => read(member.cwd, "index.txt");
  const conflicts: string[] = [];
  async function handIn(member: typeof alice) {
    const { text, isError } = await (await member.mcp()).attempt("claim_task", { status: "completed" });
    if (!isError) return;
    conflicts.push(text);
    member.write({ "index.txt": index(member).replace(/^[<=>]{7}.*\n/gm, "") });
    await member.complete();
  }
  for (let round = 0; round < 5; round++) {
    for (const [place, member] of [alice, bob].entries()) {
      const name = features[2 * round + place];
      await member.start(name, { [`${name}.txt`]: name });
      member.write({ "index.txt": `${index(member)}${name}\n` });
    }
    await Promise.all([handIn(alice), handIn(bob)]);
  }

  await ok(["merge"]);
  expect(conflicts).toEqual(Array(5).fill(expect.stringMatching(/^TEAM_MERGE_CONFLICT.*marked in: index\.txt/s)));
  expect([subjects().sort(), read(dir, "index.txt").trim().split("\n").sort()]).toEqual([features, features]);
  expect(await events("task.created")).toHaveLength(10);
});
