import { existsSync, realpathSync } from "node:fs";
import { Refusal } from "../team/refusal.ts";
import { locateJournal } from "./location.ts";
import { databaseIn, hasPassword, isPostgresUrl, withoutPassword } from "./postgres/url.ts";
import { backUp, shrink } from "./sqlite/database.ts";
import { SqliteStore } from "./sqlite/store.ts";
import type { Store } from "./store.ts";

/** All that differs between a journal in a SQLite file and one in PostgreSQL. Other code asks this, not which it is. */
export interface Backend {
  /** The path or URL without any password: fit to print, and to put in a descriptor. */
  readonly address: string;
  /** Whether other hosts may use the journal too. */
  readonly isShared: boolean;
  /** The files on this host that hold the journal. */
  readonly files: string[];
  /** What a process without the address must not see on this host, or it could open the journal all the same. */
  readonly secrets: { files: string[]; variables: string[] };
  /** Names the journal in a way that is the same for every process that opens it, and different for a copy. */
  identity(): string;
  /** The path that logs and other files of this host are kept beside. */
  localPath(project: string): string;
  open(team: string): Promise<Store>;
  /** The address and the variables with which a teammate on this host reaches the journal, while this process lives. */
  accessForTeammate(): Promise<{ journal: string; env: Record<string, string> }>;
  /** Copies all teams to a new file, while they are in use. */
  backUp(destination: string): Promise<void>;
  /** Frees the room that removed teams took. */
  shrink(): Promise<void>;
}

function sqlite(path: string): Backend {
  const files = [path, `${path}-wal`, `${path}-shm`];
  return {
    address: path,
    isShared: false,
    files,
    secrets: { files, variables: [] },
    identity: () => (existsSync(path) ? realpathSync.native(path) : path),
    localPath: () => path,
    open: async (team) => new SqliteStore(path, team),
    accessForTeammate: async () => ({ journal: path, env: {} }),
    shrink: () => shrink(path),
    backUp: (destination) => backUp(path, destination),
  };
}

function postgres(url: string): Backend {
  return {
    address: withoutPassword(url),
    isShared: true,
    files: [],
    secrets: hasPassword(url)
      ? { files: [], variables: [] }
      : { files: [process.env.PGPASSFILE ?? "~/.pgpass"], variables: ["PGPASSWORD"] },
    // Each host may reach the server by another address, so only the database's name counts.
    identity: () => `postgres:${databaseIn(url)}`,
    localPath: (project) => locateJournal(undefined, project),
    open: async (team) => new (await import("./postgres/store.ts")).PostgresStore(url, team),
    accessForTeammate: async () => (await import("./postgres/password.ts")).accessForTeammate(url),
    // Autovacuum does this.
    shrink: async () => {},
    backUp() {
      const nextStep = "Use pg_dump, or `crewline export` per team.";
      return Promise.reject(new Refusal("INVALID_CONFIG", "backup copies SQLite journals.", nextStep));
    },
  };
}

/** `journal` is what `locateJournal` returns. */
export function backendOf(journal: string): Backend {
  return isPostgresUrl(journal) ? postgres(journal) : sqlite(journal);
}
