import { execFile, execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";

function program(name: string): string {
  const newest = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a))[0] : undefined;
  return newest ? join(DEBIAN, newest, "bin", name) : name;
}

export const hasPostgres = (): boolean => !spawnSync(program("initdb"), ["--version"]).error;

/** PostgreSQL will not run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export interface Postgres {
  /** Of its first database, with the password in it. */
  url: string;
  port: number;
  password: string;
  /** With `tls`, the file of its self-signed certificate for `localhost`. */
  certificate: string;
  /** Makes an empty database and returns its URL. */
  newDatabase(): Promise<string>;
  /** `immediate` is a crash: the server recovers from its log. */
  restart(mode: "fast" | "immediate"): Promise<void>;
  /** Copies the data as it is now. The result stops the server and starts the copy in its place, as a failover does. */
  copy(): Promise<() => Promise<void>>;
  stop(): Promise<void>;
}

/** A PostgreSQL server of the caller's own, on loopback, in a scratch folder under `parent`. */
export async function startPostgres({ tls = false, parent = tmpdir() } = {}): Promise<Postgres> {
  const root = mkdtempSync(join(parent, "crewline-postgres-"));
  const owner = unprivileged();
  if (owner) chownSync(root, owner.uid, owner.gid);
  const options = { cwd: root, env: { PATH: process.env.PATH, LC_ALL: "C" }, ...owner };
  const run = (file: string, ...args: string[]): Promise<unknown> => promisify(execFile)(file, args, options);
  const control = async (...args: string[]): Promise<void> => {
    await run(program("pg_ctl"), "-D", "data", "-l", "log", "--wait", ...args);
  };

  const password = `secret${randomBytes(8).toString("hex")}`;
  writeFileSync(join(root, "password"), password);
  await run(program("initdb"), "data", "-U", "crew", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N");
  const port = await freePort();
  const settings = `port = ${port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 300`;
  appendFileSync(join(root, "data/postgresql.conf"), `${settings}\nssl = ${tls}\n`);
  if (tls) {
    const files = ["-keyout", "data/server.key", "-out", "data/server.crt"];
    await run("openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=localhost", ...files);
  }
  await control("start");

  const server = `postgres://crew:${password}@127.0.0.1:${port}`;
  let databases = 0;
  return {
    url: `${server}/postgres`,
    port,
    password,
    certificate: join(root, "data/server.crt"),
    async newDatabase() {
      const name = `journal${++databases}`;
      await run(program("psql"), `${server}/postgres`, "-qc", `CREATE DATABASE ${name}`);
      return `${server}/${name}`;
    },
    restart: (mode) => control("restart", "-m", mode),
    async copy() {
      await run(program("pg_basebackup"), "-d", server, "-D", "copy", "--checkpoint=fast", "--no-sync");
      return async () => {
        await control("stop", "-m", "immediate");
        rmSync(join(root, "data"), { recursive: true });
        renameSync(join(root, "copy"), join(root, "data"));
        await control("start");
      };
    },
    async stop() {
      await control("stop", "-m", "immediate");
      rmSync(root, { recursive: true, force: true });
    },
  };
}
