import { Client } from "pg";
import { expect, test } from "vitest";
import { expectToSurviveRewinds } from "../../journal/rewind.ts";
import { createCrew, isAlive } from "../../teammates/crew.ts";
import { withPostgres } from "./support.ts";

const newProject = withPostgres();
const newProjectElsewhere = withPostgres();

test("a server that stays up through a failover to an older copy neither leaves a gap nor shows what was lost", async () => {
  const { project, postgres } = await newProject();
  await expectToSurviveRewinds(project, postgres.copy);
});

test("a team with a gap is repaired", async () => {
  const { project, journal } = await newProject();
  for (const text of ["One", "Two", "Three"]) await project.ok(["send", "user", text], await project.invite("alice"));
  const client = new Client(journal);
  await client.connect();
  await client.query("DELETE FROM crewline.events WHERE event LIKE '%Two%'").finally(() => client.end());
  expect((await project.run(["status"])).stderr).toContain("crewline repair");
  expect((await project.json(["repair"])).lost).toMatchObject([{ cause: "it was missing" }]);
  expect((await project.json(["inbox"])).messages.map(({ content }) => content)).toEqual(["One", "Three"]);
});

test("a team that is imported under the same names on another server leaves the original's teammate alone", async () => {
  const crew = await createCrew();
  const [original, copy] = await Promise.all(
    [newProject, newProjectElsewhere].map(async (create) => {
      const { journal } = await create();
      const client = new Client(journal);
      await client.connect();
      await client.query("CREATE DATABASE crew").finally(() => client.end());
      return journal.replace(/[^/]+$/, "crew");
    }),
  );
  await crew.ok(["import", "-"], { input: await crew.ok(["export"]), env: { CREWLINE_JOURNAL: original } });
  crew.env.CREWLINE_JOURNAL = original;
  const { pid } = await crew.spawn("alice", "!hang");
  await crew.reaches("alice", "working");
  const inCopy = { env: { CREWLINE_JOURNAL: copy } };

  await crew.ok(["import", "-"], { ...inCopy, input: await crew.ok(["export"]) });
  await crew.ok(["send", "alice", "Hello"], inCopy);
  await crew.ok(["stop"], inCopy);

  expect(isAlive(pid)).toBe(true);
  expect((await crew.json(["members"], inCopy)).members.at(-1).error).toContain("is a copy");
});
