import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** How the prepared COMMIT looks on the wire. */
const COMMIT = "\0commit\0";

type Fault = "lose the commit" | "lose the answer" | "stall in mid-message";

/** A network link to the PostgreSQL at `journal` that a test can break. `url` reaches the journal through it. */
export async function linkTo(journal: string) {
  const target = new URL(journal);
  const sockets = new Set<Socket>();
  const silencers = new Set<() => void>();
  let isCut = false;
  let next: { fault: Fault; onStrike(): void } | undefined;

  const proxy = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const server = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    // On a dead link nothing arrives, not even the news that the other end has closed.
    const passes = { up: !isCut, down: !isCut };
    const silence = () => Object.assign(passes, { up: false, down: false });
    silencers.add(silence);
    for (const socket of [client, server]) sockets.add(socket.on("error", () => {}));
    for (const event of ["end", "close"]) client.on(event, () => passes.up && server.end());
    server.on("close", () => passes.down && client.end());
    server.on("data", (data) => passes.down && client.write(data));
    client.on("data", (data) => {
      if (!passes.up) return;
      const at = data.indexOf(COMMIT);
      if (!next || at < 0) return void server.write(data);
      const { fault, onStrike } = next;
      next = undefined;
      silence();
      if (fault !== "lose the commit") server.write(fault === "lose the answer" ? data : data.subarray(0, at));
      if (fault !== "stall in mid-message") client.destroy();
      onStrike();
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });

  return {
    url: Object.assign(new URL(journal), { port: (proxy.address() as AddressInfo).port }).href,
    /** Every connection goes silent for good, and so do new ones until `heal`. */
    cut() {
      isCut = true;
      for (const silence of silencers) silence();
    },
    heal() {
      isCut = false;
    },
    /** Resolves when the fault has struck. */
    atNextCommit: (fault: Fault) =>
      new Promise<void>((onStrike) => {
        next = { fault, onStrike };
      }),
  };
}
