import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/client/stdio";
import { messageOf } from "../team/refusal.ts";
import { VERSION } from "../version.ts";

const START_TIMEOUT_MS = 20_000;

/** Starts a server and shakes hands with it, as a coding CLI does. A failure carries the server's own complaint. */
export async function connectTo(server: StdioServerParameters, clientName: string): Promise<Client> {
  const transport = new StdioClientTransport({ ...server, stderr: "pipe" });
  let complaint = "";
  transport.stderr?.on("data", (chunk: Buffer) => {
    complaint = (complaint + chunk.toString()).slice(0, 4_096);
  });
  const client = new Client({ name: clientName, version: VERSION });
  try {
    await client.connect(transport, { timeout: START_TIMEOUT_MS });
    return client;
  } catch (error) {
    await client.close();
    // Node prints the place of a crash before its cause.
    throw new Error(/^(TEAM_|\w*Error\b).*/m.exec(complaint)?.[0] ?? (complaint.trim() || messageOf(error)));
  }
}
