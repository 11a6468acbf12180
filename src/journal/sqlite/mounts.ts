import { readFileSync, realpathSync } from "node:fs";
import { Refusal } from "../../team/refusal.ts";

/** WAL needs memory shared between all processes that have the file open, which these cannot give. */
const SHARED_TYPES =
  /^(nfs\d?|cifs|smb\w*|9p|vboxsf|virtiofs|drvfs|fakeowner|ceph|lustre|afs|fuse\.(sshfs|grpcfuse|osxfs|glusterfs|rclone|s3fs|gcsfuse|vmhgfs-fuse))$/;

/** The type of the file system that holds `path` if it is a shared one, given the text of /proc/self/mounts. */
export function sharedTypeOf(path: string, mounts: string): string | undefined {
  let deepest = { point: "", type: "" };
  for (const line of mounts.split("\n")) {
    const [, escaped = "", type = ""] = line.split(" ");
    const point = escaped.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    const holdsPath = point === "/" || (point !== "" && `${path}/`.startsWith(`${point}/`));
    if (holdsPath && point.length >= deepest.point.length) deepest = { point, type };
  }
  return SHARED_TYPES.exec(deepest.type)?.[0];
}

function sharedFileSystem(folder: string): string | undefined {
  const path = realpathSync.native(folder);
  if (process.platform === "win32") return path.startsWith("\\\\") ? "a network share" : undefined;
  if (process.platform !== "linux") return undefined;
  return sharedTypeOf(path, readFileSync("/proc/self/mounts", "utf8"));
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
