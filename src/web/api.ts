import { bodyLimit } from "hono/body-limit";
import { stream } from "hono/streaming";
import { Hono } from "hono/tiny";
import { Refusal } from "../team/refusal.ts";
import { quote } from "../team/text.ts";
import { ACTIONS } from "../tools/board/actions.ts";
import { lastCheck, taskDiff, undeliveredDiff } from "../tools/board/diffs.ts";
import { searchLog } from "../tools/board/feed.ts";
import { followBoard } from "../tools/board/live.ts";
import { replay, timeline } from "../tools/board/replay.ts";
import { showTask } from "../tools/board/task-file.ts";
import { findTasks } from "../tools/board/task-list.ts";
import { listKinds, showTranscript } from "../tools/board/teammates.ts";
import { report } from "../tools/report.ts";
import type { Session } from "../tools/session.ts";
import { callTool, type Tool } from "../tools/tool.ts";

/** Enough for the longest message that a team can allow, however it is escaped. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** An empty line this often lets the page tell a quiet team from a dead link. */
const HEARTBEAT_MS = 2_000;

/** All that the page can read, besides the live stream. Each operation checks the member's scope itself. */
const QUERIES = {
  tasks: findTasks,
  task: showTask,
  diff: taskDiff,
  check: lastCheck,
  undelivered: undeliveredDiff,
  transcript: showTranscript,
  kinds: listKinds,
  feed: searchLog,
  replay,
  timeline,
  report,
};

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new Refusal("INPUT_TOO_LARGE", `The request is over ${MAX_BODY_BYTES} bytes.`, "Send less.");
  },
});

function operationNamed(name: string, among: Record<string, Tool>): Tool {
  const tool = new Map(Object.entries(among)).get(name);
  if (tool) return tool;
  throw new Refusal("INVALID_ARGUMENT", `The board has no operation ${quote(name)}.`, "Use the crewline command.");
}

/** The page's data and actions, all under the session's scope. */
export function createApi(session: Session): Hono {
  return (
    new Hono()
      // The descriptor behind this session can be revoked while the page is open.
      .use((_c, next) => session.read(() => {}).then(next))
      .get("/live", async (c) => {
        const { once, ...query } = c.req.query();
        const gone = new AbortController();
        const frames = await callTool(session, followBoard, query, { signal: gone.signal });
        c.header("Content-Type", "application/x-ndjson");
        return stream(c, async (body) => {
          body.onAbort(() => gone.abort());
          const heartbeat = setInterval(() => void body.writeln(""), HEARTBEAT_MS);
          try {
            for await (const frame of frames) {
              await body.writeln(JSON.stringify(frame));
              if (once === "true") break;
            }
          } finally {
            clearInterval(heartbeat);
          }
        });
      })
      .get("/:name", async (c) => {
        const tool = operationNamed(c.req.param("name"), QUERIES);
        return c.json(await callTool(session, tool, c.req.query()));
      })
      .post("/actions/:name", limitBody, async (c) => {
        const tool = operationNamed(c.req.param("name"), ACTIONS);
        // `parse` reads JSON text wherever an object is declared.
        return c.json({ text: tool.text(await callTool(session, tool, await c.req.text())) });
      })
  );
}
