import * as z from "zod";
import type { Mail } from "../team/mail/envelope.ts";
import { hasUnread } from "../team/mail/state.ts";
import { defineTool } from "./tool.ts";

/** For people and programs. A model gets its mail with every result. */
export const inbox = defineTool({
  name: "inbox",
  description: "Your unread mail, quiet mail included. With wait, as soon as there is some.",
  input: z.strictObject({ wait: z.boolean().optional() }),
  scope: "member",
  effect: "adds",
  async run(call, { wait }) {
    const take = async (): Promise<readonly Mail[] | undefined> => {
      const mail = (await call.session.read((_view, me) => hasUnread(me))) ? await call.takeMail(0) : [];
      return mail.length > 0 ? mail : undefined;
    };
    return { messages: (await (wait ? call.session.team.until(take, call.signal) : take())) ?? [] };
  },
  text: ({ messages }) => (messages.length === 0 ? "No unread mail." : ""),
});
