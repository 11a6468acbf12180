import * as z from "zod";
import type { Request } from "../team/requests/state.ts";
import { permissionHeading } from "../team/requests/summary.ts";
import { excerpt } from "../team/text.ts";
import { defineTool } from "./tool.ts";
import { pageOf, pageText } from "./view-task.ts";

/** The request itself has come as mail. */
function reminderOf(request: Request): string {
  const { id, kind, member, text } = request;
  return `${id}: ${kind === "permission" ? permissionHeading(request) : `${member}'s ${kind}`}: ${excerpt(text, 60)}`;
}

export const readInbox = defineTool({
  name: "read_inbox",
  description: "Unread mail, open requests and the open board, without waiting.",
  input: z.strictObject({}),
  scope: "operator",
  effect: "adds",
  async run(call) {
    // The board gets at most half of the room, so that mail always moves.
    const half = call.resultBytes === Infinity ? 0 : call.resultBytes / 2;
    const { board, requests } = await call.session.read(({ state }) => ({
      board: { ...pageOf(state.board.all(), 0, call.resultBytes - half), finished: state.board.finished },
      requests: [...state.requests.values()],
    }));
    return { messages: await call.takeMail(half), requests, board };
  },
  text: ({ messages, requests, board }) =>
    [
      ...(messages.length === 0 ? ["No unread mail."] : []),
      ...requests.slice(0, 5).map(reminderOf),
      pageText(board),
    ].join("\n"),
});
