import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { JSONRPCClient } from "json-rpc-2.0";

export interface ToolResult {
  content: { text: string }[];
  isError?: boolean;
}

/** Raw JSON-RPC over a child's stdio, so that no SDK client's cost is counted against a server. */
export class Server {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #rpc: JSONRPCClient;
  readonly #closed: Promise<void>;
  #lastId = 0;
  /** What a model would have paid for so far. */
  readonly paid = { calls: 0, resultBytes: 0 };

  constructor({ argv: [file = "", ...args], ...options }: { argv: string[]; cwd: string; env: NodeJS.ProcessEnv }) {
    const child = spawn(file, args, options);
    let complaints = "";
    child.stderr.on("data", (chunk) => (complaints += chunk));
    child.on("error", (error) => (complaints += error.message));
    child.stdin.on("error", () => {});
    this.#child = child;
    this.#rpc = new JSONRPCClient(
      (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
      () => ++this.#lastId,
    );
    createInterface(child.stdout).on("line", (line) => this.#rpc.receive(JSON.parse(line)));
    this.#closed = new Promise((resolve) => {
      child.on("close", () => {
        this.#rpc.rejectAllPendingRequests(`${[file, ...args].join(" ")} ended. ${complaints}`);
        resolve();
      });
    });
  }

  get pid(): number {
    return Number(this.#child.pid);
  }

  async request<Result>(method: string, params: object = {}): Promise<Result> {
    if (this.#child.stdout.closed) throw new Error("The server has ended.");
    return this.#rpc.request(method, params);
  }

  /** Tells the server that the client has given up on the last request. */
  cancel(): void {
    this.#rpc.notify("notifications/cancelled", { requestId: this.#lastId });
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  /** The 2025 handshake, the newest that every measured server speaks. */
  async initialize(): Promise<void> {
    const clientInfo = { name: "bench", version: "1" };
    await this.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    this.#rpc.notify("notifications/initialized", {});
  }

  /** Lists the tools and returns the size of their definitions. */
  async toolBytes(): Promise<number> {
    const { tools } = await this.request<{ tools: unknown[] }>("tools/list");
    return Buffer.byteLength(JSON.stringify(tools));
  }

  /** Returns the result's text. A refusal rejects, so that a fast failure never passes for a fast call. */
  async call(name: string, args: object = {}): Promise<string> {
    const result = await this.request<ToolResult>("tools/call", { name, arguments: args });
    const text = result.content.map((block) => block.text).join("\n");
    if (result.isError) throw new Error(`${name}: ${text}`);
    this.paid.calls += 1;
    this.paid.resultBytes += Buffer.byteLength(text);
    return text;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.signal(signal);
    await this.#closed;
  }
}
