import { expect, test } from "vitest";
import { refuseOldSqlite } from "../../src/journal/sqlite/database.ts";
import { sharedTypeOf } from "../../src/journal/sqlite/mounts.ts";

const mounts = String.raw`/dev/vda / ext4 rw 0 0
server:/home /home nfs4 rw 0 0
/dev/vdb /home/pat/local\040disk xfs rw 0 0
share /mnt/host virtiofs rw 0 0
`;

test.each([
  ["/srv/project", undefined],
  ["/home/pat/project", "nfs4"],
  ["/homework", undefined],
  ["/home/pat/local disk/project", undefined],
  ["/mnt/host", "virtiofs"],
])("%s is on the shared file system %s", (path, type) => {
  expect(sharedTypeOf(path, mounts)).toBe(type);
});

test("a SQLite that can corrupt under several writers is refused", () => {
  expect(() => refuseOldSqlite("3.51.2")).toThrow("TEAM_JOURNAL_UNSAFE");
  expect(() => refuseOldSqlite("3.9.9")).toThrow("TEAM_JOURNAL_UNSAFE");
  expect(() => refuseOldSqlite("3.51.3")).not.toThrow();
});
