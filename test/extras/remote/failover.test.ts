import { Client } from "pg";
import { expect, test } from "vitest";
import { expectToSurviveRewinds } from "../../journal/rewind.ts";
import { withPostgres } from "./support.ts";

const newProject = withPostgres();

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
