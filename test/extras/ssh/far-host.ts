import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";

const env = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
const run = (command: string, ...args: string[]) => execFileSync(command, args, { env, encoding: "utf8" });
let hosts = 0;

/** A process can end between the listing and the read. */
export function orNothing(read: () => string) {
  try {
    return read();
  } catch {
    return "";
  }
}

/** The live processes in the network namespace of `owner`, by the pids that they have here. */
export function processesBeside(owner: number) {
  const namespaceOf = (pid: number) => orNothing(() => readlinkSync(`/proc/${pid}/ns/net`));
  const namespace = namespaceOf(owner);
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && namespace && namespaceOf(pid) === namespace)
    .map((pid) => ({ pid, line: orNothing(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ") }))
    .filter(({ line }) => line);
}

function keyPair(folder: string, name: string) {
  const file = join(folder, name);
  run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", file);
  return { file, publicKey: readFileSync(`${file}.pub`, "utf8") };
}

/** The far host's loopback leads to the scripted model by a socket file, so cutting the link leaves it a model. */
function relayModel({ root, model }: CliSandbox) {
  const { port } = new URL(model.url);
  const path = join(root, "model.sock");
  const relay = createServer((client) => {
    const server = connect(Number(port), "127.0.0.1").on("error", () => client.destroy());
    client.on("error", () => server.destroy());
    client.pipe(server).pipe(client);
  }).listen(path);
  onTestFinished(() => void relay.close());
  return `socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr UNIX-CONNECT:${path}`;
}

/**
 * Another host: an sshd with network, pids and mounts of its own, at the end of a veth pair. Its logins get a
 * CliSandbox, and cannot see the folder `hidden`. The `ssh` in `bin` reads a scratch config that calls it `far`.
 */
export async function startFarHost(hidden: string) {
  const sandbox = await CliSandbox.create();
  const { root } = sandbox;
  const [hostKey, userKey, otherKey] = ["host", "user", "other"].map((name) => keyPair(root, name));
  const device = `far${process.pid}x${++hosts}`;
  const subnet = `10.${(process.pid >> 8) % 256}.${process.pid % 256}`;
  const [near, far] = [`${subnet}.${hosts * 4 + 1}`, `${subnet}.${hosts * 4 + 2}`];
  const variables = Object.entries(sandbox.env).map(([name, value]) => `${name}=${value}`);
  const serverConfig = sandbox.write(
    "sshd_config",
    `ListenAddress ${far}
HostKey ${hostKey.file}
AuthorizedKeysFile ${userKey.file}.pub
PidFile none
StrictModes no
UsePAM no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
DisableForwarding yes
SetEnv ${variables.join(" ")}
`,
  );
  const known = (name: string, key = "") => sandbox.write(name, key && `${far} ${key}`);
  const clientConfig = sandbox.write(
    "ssh_config",
    `Host impostor
  UserKnownHostsFile ${known("other_hosts", otherKey.publicKey)}
Host stranger
  UserKnownHostsFile ${known("no_hosts")}
Host locked
  IdentityFile ${otherKey.file}
Host closed
  Port 23
Host * !locked
  IdentityFile ${userKey.file}
Host *
  HostName ${far}
  User ${userInfo().username}
  UserKnownHostsFile ${known("known_hosts", hostKey.publicKey)}
  GlobalKnownHostsFile /dev/null
  IdentitiesOnly yes
  IdentityAgent none
  StrictHostKeyChecking no
  RequestTTY force
`,
  );
  // ssh finds its config by the account, whatever HOME says.

  const ssh = sandbox.write("near-bin/ssh", `#!/bin/sh\nexec /usr/bin/ssh -F ${clientConfig} "$@"\n`);
  run("chmod", "+x", ssh);

  const boot = `set -e
    mount -t tmpfs none /run; mkdir /run/sshd; mount -t tmpfs none ${hidden}
    echo made; read joined
    ip link set lo up; ip address add ${far}/30 dev eth0; ip link set eth0 up
    ${relayModel(sandbox)} &
    exec /usr/sbin/sshd -D -e -f ${serverConfig}`;
  const namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"];
  const host = spawn("unshare", [...namespaces, "sh", "-c", boot], { env, cwd: root });
  const pid = host.pid as number;
  const closed = once(host, "close");
  let log = "";
  for (const stream of [host.stdout, host.stderr]) stream.on("data", (text) => (log += text));
  onTestFinished(async () => {
    host.kill("SIGKILL");
    await closed;
    await sandbox.dispose();
  });
  await eventually(() => expect(log).toContain("made"));
  run("ip", "link", "add", "name", device, "type", "veth", "peer", "name", "eth0", "netns", String(pid));
  run("ip", "address", "add", `${near}/30`, "dev", device);
  run("ip", "link", "set", device, "up");
  host.stdin.end("\n");
  await eventually(() => expect(log).toContain("Server listening"));

  const farIp = (...args: string[]) => run("nsenter", `--net=/proc/${pid}/ns/net`, "ip", ...args);
  return {
    sandbox,
    bin: join(root, "near-bin"),
    /** What logins have started there and is still running. */
    processes: () => processesBeside(pid).filter(({ line }) => !/^(unshare|sshd|socat|\/usr\/sbin\/sshd)/.test(line)),
    /** Packets vanish both ways, and neither side is told. */
    cut: () => farIp("address", "delete", `${far}/30`, "dev", "eth0"),
    heal: () => farIp("address", "add", `${far}/30`, "dev", "eth0"),
  };
}
