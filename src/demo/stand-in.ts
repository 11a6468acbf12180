// The demo launches its teammates as any are launched. This takes the place of their coding CLI.

import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { readDescriptor } from "../journal/descriptor.ts";
import { JOIN_VARIABLE } from "../journal/variables.ts";
import { replaceFile } from "../system/files.ts";

/** An ACP agent that leaves its descriptor in `folder`, for the script to act with, and stays in its turn meanwhile. */
export function standIn(folder: string): void {
  const { initialize, session } = acp.methods.agent;
  const descriptor = readDescriptor(process.env[JOIN_VARIABLE] ?? "");
  replaceFile(join(folder, `${descriptor.member_name}.json`), JSON.stringify(descriptor));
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
