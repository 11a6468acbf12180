import type { Command } from "../sandbox.ts";
import type { Server } from "../server.ts";

/** One member's connection, in the terms that every measured product shares. */
export interface Seat {
  server: Server;
  /** Returns the new task's id. */
  create(): Promise<string>;
  claim(id: string): Promise<unknown>;
  complete(id: string): Promise<unknown>;
}

export interface MailSeat extends Seat {
  send(to: string, text: string): Promise<unknown>;
  /** Blocks until there is mail, and returns it. */
  wait(): Promise<string>;
}

/** One product on a store of its own. */
export interface Team<S extends Seat = Seat> {
  /** The command that starts a member's MCP server. */
  server(member: string): Promise<Command>;
  join(member: string): Promise<S>;
}

export const TITLE = "Write the parser's tests";
