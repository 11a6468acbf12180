import { join } from "node:path";
import { expect, test } from "vitest";
import { createCrew, isAlive } from "../teammates/crew.ts";

test("teammates can be started and stopped after the machine's name has changed", async () => {
  const crew = await createCrew();
  const renamed = { env: { NODE_OPTIONS: `--require=${join(import.meta.dirname, "renamed-host.cjs")}` } };
  await crew.spawn("alice");
  await crew.ok(["stop"]);
  await crew.ok(["spawn", "bob", "--cli=agent"], renamed);
  await crew.ok(["stop"], renamed);

  await crew.ok(["send", "alice,bob", "Hello"], renamed);

  const pids = [(await crew.entry("alice", "opened", 1)).pid, (await crew.entry("bob", "opened", 1)).pid];
  await crew.ok(["stop"], renamed);
  expect(pids.filter(isAlive)).toEqual([]);
});
