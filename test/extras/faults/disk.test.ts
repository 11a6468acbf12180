import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fillUntilRefused, sentIn, serveUnder } from "../../faults/support.ts";
import { createProject } from "../../support/project.ts";

test("a full disk refuses the write, and the same server carries on once there is room", async () => {
  const project = createProject();
  const disk = join(project.root, "disk");
  mkdirSync(disk);
  project.env.CREWLINE_JOURNAL = join(disk, "journal.db");
  // A 2 MB file system, half of it ballast, that exists only for this server.
  const mount = `mount -t tmpfs -o size=2m tmpfs "$0" && head -c 1000000 /dev/zero > "$0/ballast" && exec "$@"`;
  const wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk];
  const { server, acknowledged, refusal } = await fillUntilRefused(project, wrapper);
  expect(refusal).toMatch(/^TEAM_JOURNAL_FULL: /);

  const seenByServer = join(`/proc/${server.pid}/root`, disk);
  rmSync(join(seenByServer, "ballast"));
  await server.call("send_message", { to: "user", content: "Room again" });
  for (const file of ["journal.db", "journal.db-wal"]) copyFileSync(join(seenByServer, file), join(disk, file));
  expect(await sentIn(project)).toEqual([...acknowledged, "Room again"]);
});

// A killed process leaves its writes with the system, so no kill can show that they would survive a power cut.
test("every answer to a write follows an fsync of the WAL", async () => {
  const project = createProject();
  await project.ok(["init"]);
  const trace = join(project.root, "trace");
  // With -D the server stays the direct child, so it is the one that gets stopped.
  const strace = ["strace", "-D", "-y", "-s", "200", "-e", "trace=fsync,fdatasync,pwrite64,write,writev", "-o", trace];
  const server = await serveUnder(project, strace);
  for (let i = 0; i < 5; i++) await server.call("send_message", { to: "user", content: "Hello" });
  await server.stop();

  const steps = readFileSync(trace, "utf8")
    .split("\n")
    .map((line) =>
      /sync\(.*-wal>/.test(line) ? "S" : /pwrite.*-wal>/.test(line) ? "W" : /Sent msg-/.test(line) ? "A" : "",
    );
  // Written, synced, answered.
  expect(steps.join("").match(/WS+A/g)).toHaveLength(5);
});
