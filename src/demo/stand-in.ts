// The demo launches its teammates as any are launched. This takes the place of their coding CLI.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { readDescriptor } from "../journal/descriptor.ts";
import { JOIN_VARIABLE } from "../journal/variables.ts";

/** An ACP agent that leaves its descriptor in `folder`, for the script to act with, and stays in its turn meanwhile. */
export function standIn(folder: string): void {
  const { initialize, session } = acp.methods.agent;
  const descriptor = readDescriptor(process.env[JOIN_VARIABLE] ?? "");
  const file = join(folder, `${descriptor.member_name}.json`);
  writeFileSync(`${file}.new`, JSON.stringify(descriptor), { mode: 0o600 });
  renameSync(`${file}.new`, file);
  let endTurn = (): void => {};
  acp
    .agent({ name: "crewline-demo" })
    .onRequest(initialize, () => ({ protocolVersion: acp.PROTOCOL_VERSION }))
    .onRequest(session.new, () => ({ sessionId: descriptor.member_name }))
    .onRequest(session.prompt, async ({ client, params: { sessionId } }) => {
      // A first word shows that the prompt has arrived.
      const update = { sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Scripted" } } as const;
      await client.notify("session/update", { sessionId, update });
      return new Promise<acp.PromptResponse>((resolve) => {
        endTurn = () => resolve({ stopReason: "cancelled" });
      });
    })
    .onNotification(session.cancel, () => endTurn())
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream));
}
