import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { crewlineCommand } from "../installation.ts";
import type { Descriptor } from "../journal/descriptor.ts";
import { JOIN_VARIABLE } from "../journal/variables.ts";
import { connectTo } from "../setup/mcp-client.ts";

export interface Stage {
  /** The scratch project. */
  readonly folder: string;
  /** Keeps worktrees in the scratch folder, and the person's git settings out. */
  readonly env: Record<string, string>;
  /** How long a piece of pretended work takes. */
  readonly beatMs: number;
  readonly signal: AbortSignal;
  /** Tells the audience something that the journal cannot show. */
  aside(member: string, text: string): Promise<void>;
}

/** A scripted member: a real MCP client with a server process of its own, as a coding CLI has. */
export class Actor {
  readonly #descriptor: Descriptor;
  readonly #stage: Stage;
  /** Where it edits. */
  folder: string;
  #client: Promise<Client> | undefined;
  /** Every result so far, since mail can ride on any of them. */
  #heard = "";

  constructor(descriptor: Descriptor, stage: Stage) {
    this.#descriptor = descriptor;
    this.#stage = stage;
    this.folder = stage.folder;
  }

  async call(tool: string, args: Record<string, unknown> = {}): Promise<string> {
    const { text, isRefused } = await this.attempt(tool, args);
    if (isRefused) throw new Error(`${this.#descriptor.member_name} could not ${tool}: ${text}`);
    return text;
  }

  async attempt(tool: string, args: Record<string, unknown>): Promise<{ text: string; isRefused: boolean }> {
    const { signal } = this.#stage;
    signal.throwIfAborted();
    const client = await this.#connection();
    const { content, isError } = await client.callTool({ name: tool, arguments: args }, { signal });
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    this.#heard += text;
    return { text, isRefused: isError === true };
  }

  /** Waits until a result has held `words`. */
  async hear(words: string): Promise<void> {
    while (!this.#heard.includes(words)) await this.call("wait_for_change", { timeout_s: 30 });
    this.#heard = this.#heard.slice(this.#heard.indexOf(words) + words.length);
  }

  work(beats = 1): Promise<void> {
    return sleep(beats * this.#stage.beatMs, undefined, { signal: this.#stage.signal });
  }

  /** Kills the server without warning. The next call starts another. */
  async crash(): Promise<void> {
    const { transport } = await this.#connection();
    if (transport instanceof StdioClientTransport && transport.pid) process.kill(transport.pid, "SIGKILL");
    await this.leave();
  }

  async leave(): Promise<void> {
    const client = await this.#client?.catch(() => undefined);
    this.#client = undefined;
    await client?.close();
  }

  #connection(): Promise<Client> {
    const env = { ...this.#stage.env, [JOIN_VARIABLE]: JSON.stringify(this.#descriptor) };
    this.#client ??= connectTo({ ...crewlineCommand("mcp"), cwd: this.#stage.folder, env }, "crewline-demo");
    return this.#client;
  }
}
