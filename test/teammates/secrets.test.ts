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

test("the roster shows a call's arguments only to operators", async () => {
  const crew = await createCrew();
  const eve = await crew.invite("eve");
  await crew.spawn("alice", '!call send_message {"to":"user","content":"The password is swordfish"}\n!hang');
  await crew.entry("alice", "result");

  await eventually(async () => expect((await crew.member("alice")).activity).toContain("swordfish"));
  const seen = await crew.ok(["members", "--json"], eve);
  expect(seen).toContain('"activity":"send_message"');
  expect(seen + (await crew.ok(["status", "--json"], eve))).not.toContain("swordfish");
});

test("a program's token and keys reach neither the journal nor the roster, from its output or its errors", async () => {
  const printing = (script: string) => ({ command: "sh", args: ["-c", script], env_from: { LOGIN: "MY_LOGIN" } });
  const crew = await createCrew({}, { out: printing("env"), err: printing('echo "bad key $LOGIN" >&2; exit 1') });
  crew.env.MY_LOGIN = "correct-horse-battery";
  for (const name of ["out", "err"]) await crew.ok(["spawn", name, `--cli=${name}`, "--prompt=Go"]);
  await crew.reaches("out", "idle");

  expect((await crew.reaches("err", "paused", {})).error).toContain("bad key ***");
  const stored = await crew.ok(["export"]);
  expect(stored).toContain("LOGIN=***");
  expect(stored).toContain("crew_***");
  expect(stored).not.toMatch(/correct-horse-battery|crew_[\w-]{32}/);
});
