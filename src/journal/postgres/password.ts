import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "pg-connection-string";
import { Refusal } from "../../team/refusal.ts";
import { withoutPassword } from "./url.ts";

/** The URL parameter that names a file with nothing but the password in it. */
const FILE_PARAMETER = "password_file";

const passwordFiles = new Map<string, string>();

/** The password that is typed into a URL. To libpq, a plus in a URL is not a space. */
function passwordIn(url: string): string | undefined {
  return (
    parse(
      url
        .trim()
        .replaceAll("+", "%2B")
        .replace(/([?&])ssl\w*=[^&]*/g, "$1"),
    ).password || undefined
  );
}

/** Finds the password for a URL that has none. The driver calls this only when the server asks for one. */
export async function findPassword(url: string, connection: object = {}): Promise<string> {
  const { PGPASSWORD } = process.env;
  const file = new URLSearchParams(url.split("?")[1]).get(FILE_PARAMETER);
  if (file) return readFileSync(file, "utf8");
  if (PGPASSWORD) return PGPASSWORD;
  const { default: pgpass } = await import("pgpass");
  const listed = await new Promise<string | undefined>((resolve) => pgpass(connection, resolve));
  if (listed !== undefined) return listed;
  throw new Refusal("JOURNAL_DENIED", "PostgreSQL asks for a password.", "Set PGPASSWORD, or add it to ~/.pgpass.");
}

/** An owner-only file that is removed when this process exits. */
function fileWith(password: string): string {
  const known = passwordFiles.get(password);
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), "crewline-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, "password");
  writeFileSync(file, password, { mode: 0o600 });
  passwordFiles.set(password, file);
  return file;
}

/** The password goes by file, since what is in a teammate's environment ends up in its commands' output and its model. */
export function accessForTeammate(url: string): { journal: string; env: Record<string, string> } {
  const { PGPASSWORD, ...others } = process.env;
  const env = Object.fromEntries(Object.entries(others).filter(([name]) => name.startsWith("PG")));
  const password = passwordIn(url) || PGPASSWORD;
  const address = withoutPassword(url);
  const parameter = password && `${FILE_PARAMETER}=${encodeURIComponent(fileWith(password))}`;
  const journal = parameter ? `${address}${address.includes("?") ? "&" : "?"}${parameter}` : address;
  return { journal, env: env as Record<string, string> };
}
