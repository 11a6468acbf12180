import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew } from "./crew.ts";

test("a teammate that prints its environment leaves no token or database password in its log", async () => {
  const crew = await createCrew();
  const { token } = JSON.parse(await crew.ok(["invite", "alice"]));
  await crew.spawn("bob", `!say PGPASSWORD=hunter2\n!call list_members\n!say postgres://crew:hunter2@db/crew ${token}`);
  const log = await eventually(async () => {
    const text = await crew.ok(["logs", "bob"]);
    expect(text).toContain("turn completed");
    return text;
  });
  expect(log).toContain("says PGPASSWORD=***");
  expect(log).toContain("says postgres://crew@db/crew crew_***.alice.main");
});
