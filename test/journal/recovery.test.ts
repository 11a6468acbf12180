import { rmSync } from "node:fs";
import { join as joinPath } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";
import { expectToSurviveRewinds } from "./rewind.ts";

test("a server under which a backup is restored neither leaves a gap nor shows what was lost", async () => {
  const project = createProject();
  const file = joinPath(project.home, "backup.db");
  await expectToSurviveRewinds(project, async () => {
    rmSync(file, { force: true });
    await project.ok(["backup", file]);
    return async () => {
      // What `sqlite3 journal.db .restore` does.
      const backup = new Sqlite(file);
      await backup.backup(project.journal).finally(() => backup.close());
    };
  });
});

test("a team with a gap can be read, and repair keeps all that does not rest on the lost events", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  const tasks = ["Gone", "Garbled", "Renumbered", "Kept"].map((title) => ({ task_id: title.toLowerCase(), title }));
  await project.ok(["task", "import", "-"], { input: JSON.stringify(tasks) });
  await alice.call("claim_task", { task_id: "gone" });
  await alice.call("send_message", { to: "user", content: "Still here" });
  const before = await project.log();
  const db = new Sqlite(project.journal);
  db.exec(`DELETE FROM events WHERE event LIKE '%"title":"Gone"%';
           UPDATE events SET event = substr(event, 1, 30) WHERE event LIKE '%Garbled%';
           UPDATE events SET event = json_set(event, '$.seq', 1e9) WHERE event LIKE '%Renumbered%'`);
  db.close();
  expect((await project.run(["status"])).stderr).toMatch(/^TEAM_JOURNAL_DAMAGED: .*crewline repair/);

  const copy = createProject();
  await copy.ok(["import", "-"], { input: await project.ok(["repair", "--print"]) });
  expect((await project.run(["status"])).code).toBe(1);
  const { lost } = await project.json(["repair"]);
  expect(lost.at(-1).original).toContain('"task.claimed"');
  for (const each of [project, copy]) {
    expect((await each.json(["task", "list"])).tasks).toMatchObject([{ id: "kept" }]);
    const isKept = ({ seq }) => seq <= before.length && !lost.some((event) => event.seq === seq);
    expect((await each.log()).filter(isKept)).toEqual(before.filter(isKept));
    expect((await each.json(["inbox"])).messages).toMatchObject([{ content: "Still here" }]);
  }
  expect(lost).toHaveLength(4);
  // The server had read the events before they were damaged.
  expect(await alice.call("claim_task")).toContain("Kept");
  expect(await project.ok(["repair"])).toContain("is whole");
});
