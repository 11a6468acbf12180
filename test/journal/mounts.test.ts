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

const mountsOfMacOs = `/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
//pat@nas._smb._tcp.local/Team%20Files on /Volumes/Team Files (smbfs, nodev, nosuid, mounted by pat)
/dev/disk5s1 on /Volumes/Backup (old) (apfs, local, nodev, nosuid, journaled)
`;

test.each([
  ["/Volumes/Team Files/project", "smbfs"],
  ["/Volumes/Backup (old)/project", undefined],
])("on macOS, %s is on the shared file system %s", (path, type) => {
  expect(sharedTypeOf(path, mountsOfMacOs)).toBe(type);
});

test("a SQLite that can corrupt under several writers is refused", () => {
  expect(() => refuseOldSqlite("3.51.2")).toThrow("TEAM_JOURNAL_UNSAFE");
  expect(() => refuseOldSqlite("3.9.9")).toThrow("TEAM_JOURNAL_UNSAFE");
  expect(() => refuseOldSqlite("3.51.3")).not.toThrow();
});
