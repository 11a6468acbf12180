/** A way into one client's conversation, from the MCP server that it started. */
export interface Route {
  /** False while a line would only arrive after the client has had other chances to see its mail. */
  isReady(): Promise<boolean>;
  ring(line: string): Promise<void>;
}

export const RING_TIMEOUT_MS = 30_000;
