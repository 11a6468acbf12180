import { createConnection } from "node:net";
import { basename } from "node:path";
import { finished } from "node:stream/promises";
import { RING_TIMEOUT_MS, type Route } from "./route.ts";

/** Claude Code's inbox socket. A line there joins the running turn at its next step, or starts a turn. */
export function claudeRoute(): Route | undefined {
  const { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env;
  // Everything below a session inherits these, other sessions' servers too. The socket is named for its owner's pid.
  if (!path || !token || basename(path) !== `${process.ppid}.sock`) return undefined;
  return {
    isReady: async () => true,
    async ring(content) {
      const lines = [
        { type: "auth", token },
        { type: "user", message: { role: "user", content } },
      ];
      const socket = createConnection({ path, signal: AbortSignal.timeout(RING_TIMEOUT_MS) }).resume();
      await finished(socket.end(lines.map((line) => `${JSON.stringify(line)}\n`).join("")), { readable: false });
    },
  };
}
