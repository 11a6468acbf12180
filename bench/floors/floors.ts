import { join } from "node:path";
import { build } from "rolldown";
import { type Probe, timed } from "../sampling.ts";
import { type Command, commandIn, run, type Sandbox } from "../sandbox.ts";
import type { Server } from "../server.ts";
import { MESSAGE, waking, writesPerSecond } from "../workloads.ts";

const script = (name: string): string => join(import.meta.dirname, name);

/** What this machine allows at best. Each probe is made to be interleaved with the thing that it bounds. */
export class Floors {
  readonly #sandbox: Sandbox;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  bareNode(): Probe {
    const command = this.#node("-e", "0");
    return timed(() => run(command));
  }

  /** Ten echo tools on the official SDK, with SQLite loaded, as plain modules. */
  echoServer(): Command {
    return this.#node(script("echo-server.mjs"));
  }

  /** The same server as a CommonJS bundle with V8's code cache: the fastest start that keeps the SDK. */
  async tunedEchoServer(): Promise<Command> {
    const outfile = join(this.#sandbox.folder(), "echo.cjs");
    const output = { file: outfile, format: "cjs", minify: true, codeSplitting: false } as const;
    await build({ input: script("echo-server.mjs"), platform: "node", external: ["better-sqlite3"], output });
    const command = this.#node(script("cached-launcher.cjs"), outfile);
    const first = await this.#sandbox.connect(command);
    await first.toolBytes();
    await first.stop();
    return command;
  }

  async echoCall(command = this.echoServer()): Promise<Probe> {
    const server = await this.#sandbox.connect(command);
    return timed(() => server.call("echo0", { text: MESSAGE }));
  }

  /** One fsynced SQLite commit. */
  async commit(): Promise<Probe> {
    const store = await this.#store(this.#sandbox.folder());
    return () => store.request("commit", { count: 1 });
  }

  /** An echo call plus one fsynced commit. */
  async durableCall(): Promise<Probe> {
    const [echo, commit] = [await this.echoCall(), await this.commit()];
    return async () => (await echo()) + (await commit());
  }

  /** A commit, then a write to a file that another process watches. */
  async wake(): Promise<Probe> {
    const folder = this.#sandbox.folder();
    const [reader, writer] = [await this.#store(folder), await this.#store(folder)];
    return waking(
      () => reader.request("wait"),
      () => writer.request("send"),
    );
  }

  /** The same between two SDK servers. */
  async wakeThroughSdk(): Promise<Probe> {
    const command = this.#node(script("durable-server.mjs"));
    const [reader, writer] = [await this.#sandbox.connect(command), await this.#sandbox.connect(command)];
    return waking(
      () => reader.call("wait"),
      () => writer.call("send"),
    );
  }

  /** Commits a second, from several processes that each make `count`. */
  async contendedCommits(processes: number, count: number): Promise<Probe> {
    const folder = this.#sandbox.folder();
    const stores: Server[] = [];
    while (stores.length < processes) stores.push(await this.#store(folder));
    const writers = stores.map((store) => () => store.request("commit", { count }));
    return async () => (await writesPerSecond(writers, 1)) * count;
  }

  /** Calls a second, from several SDK servers that each answer `count` and do nothing but commit. */
  contendedDurableCalls(processes: number, count: number): Promise<Probe> {
    const command = this.#node(script("durable-server.mjs"));
    return this.#crowd(command, processes, count, (server) => server.call("commit", { count: 1 }));
  }

  /** The same from bundled echo servers, which store nothing. */
  async contendedEchoCalls(processes: number, count: number): Promise<Probe> {
    const command = await this.tunedEchoServer();
    return this.#crowd(command, processes, count, (server) => server.call("echo0", { text: MESSAGE }));
  }

  async #crowd(
    command: Command,
    processes: number,
    count: number,
    call: (server: Server) => Promise<string>,
  ): Promise<Probe> {
    const servers: Server[] = [];
    while (servers.length < processes) servers.push(await this.#sandbox.connect(command));
    const writers = servers.map((server) => () => call(server));
    return () => writesPerSecond(writers, count);
  }

  #node(...args: string[]): Command {
    return commandIn(this.#sandbox.folder(), [process.execPath, ...args]);
  }

  async #store(folder: string): Promise<Server> {
    const store = this.#sandbox.start(commandIn(folder, [process.execPath, script("bare-store.mjs")]));
    await store.request("commit", { count: 1 });
    return store;
  }
}
