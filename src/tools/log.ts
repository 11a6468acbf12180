import * as z from "zod";
import { publicEvent } from "../team/describe.ts";
import type { TeamEvent } from "../team/events.ts";
import { type Call, defineTool } from "./tool.ts";

const input = z.strictObject({ after: z.int().min(0).default(0), follow: z.boolean().optional() });

async function* batches(
  { session, signal }: Call,
  { after, follow }: z.output<typeof input>,
): AsyncGenerator<TeamEvent[]> {
  for await (const batch of session.team.events(after, { follow, signal })) {
    // A descriptor can be revoked while its holder follows.
    if (follow && !signal?.aborted) await session.read(() => {});
    yield batch.map(publicEvent);
  }
}

/** The log holds everyone's mail. Whatever shows it, in any form, needs this operation's scope. */
export const readLog = defineTool({
  name: "log",
  description: "The team's events in batches. With follow, new ones too until the call is aborted.",
  input,
  scope: "operator",
  effect: "reads",
  run: async (call, args) => batches(call, args),
  text: () => "",
});
