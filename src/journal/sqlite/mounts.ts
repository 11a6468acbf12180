import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { Refusal } from "../../team/refusal.ts";

/** WAL needs memory shared between all processes that have the file open, which these cannot give. */
const SHARED_TYPES =
  /^(nfs\d?|cifs|smb\w*|9p|vboxsf|virtiofs|drvfs|fakeowner|ceph|lustre|afs|afpfs|webdav|macfuse|AppleVirtIOFS|fuse\.(sshfs|grpcfuse|osxfs|glusterfs|rclone|s3fs|gcsfuse|vmhgfs-fuse))$/;

/** A mount point and its type, in a line of Linux's /proc/self/mounts or of what `mount` prints on macOS. */
function mountIn(line: string): { point: string; type: string } {
  const [, escaped = "", type = ""] = / on (\/.*) \((\w+)[^(]*\)$/.exec(line) ?? line.split(" ");
  return { point: escaped.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))), type };
}

/** The type of the file system that holds `path` if it is a shared one, given the system's list of mounts. */
export function sharedTypeOf(path: string, mounts: string): string | undefined {
  let deepest = { point: "", type: "" };
  for (const { point, type } of mounts.split("\n").map(mountIn)) {
    const holdsPath = point === "/" || (point !== "" && `${path}/`.startsWith(`${point}/`));
    if (holdsPath && point.length >= deepest.point.length) deepest = { point, type };
  }
  return SHARED_TYPES.exec(deepest.type)?.[0];
}

function sharedFileSystem(folder: string): string | undefined {
  const path = realpathSync.native(folder);
  if (process.platform === "win32") return path.startsWith("\\\\") ? "a network share" : undefined;
  if (process.platform === "linux") return sharedTypeOf(path, readFileSync("/proc/self/mounts", "utf8"));
  // Asking macOS takes a child process, so the start-up disk, which is always local, is not asked about.
  if (process.platform !== "darwin" || statSync(path).dev === statSync("/private/var").dev) return undefined;
  return sharedTypeOf(path, execFileSync("/sbin/mount", { encoding: "utf8" }));
}

export function refuseSharedFileSystem(folder: string): void {
  const type = sharedFileSystem(folder);
  if (!type) return;
  throw new Refusal(
    "JOURNAL_UNSAFE",
    `${folder} is on ${type}, where SQLite can corrupt a journal that several processes share.`,
    "Set CREWLINE_JOURNAL to a path on a local disk, or to a postgres:// URL.",
  );
}
