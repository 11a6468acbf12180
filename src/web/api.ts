import { bodyLimit } from "hono/body-limit";
import { stream } from "hono/streaming";
import { Hono } from "hono/tiny";
import * as z from "zod";
import type { View } from "../team/draft.ts";
import { parse } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { requireOperator } from "../team/roster/lookup.ts";
import type { Member } from "../team/roster/state.ts";
import { quote } from "../team/text.ts";
import type { Session } from "../tools/session.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import { changeUnderReview } from "../tools/worktree-work.ts";
import { ACTIONS } from "./actions.ts";
import { feedQuery, searchFeed } from "./feed.ts";
import { pastFrame, type TaskFile, taskFile } from "./frame.ts";
import { liveFrames } from "./live.ts";
import { PastStates } from "./past-states.ts";

/** Room for the longest message that a team can allow, however it is escaped. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;

const position = z.int().min(0);

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new Refusal("INPUT_TOO_LARGE", `The request is over ${MAX_BODY_BYTES} bytes.`, "Send less.");
  },
});

function actionNamed(name: string): Tool {
  const tool = new Map<string, Tool>(Object.entries(ACTIONS)).get(name);
  if (tool) return tool;
  throw new Refusal("INVALID_ARGUMENT", `The board has no action ${quote(name)}.`, "Use the crewline command.");
}

/** The page's data and actions, all under the session's scope. */
export function createApi(session: Session): Hono {
  const pastStates = new PastStates(session.team);

  /** Looks at the team now or, for an operator, as of event `at`. */
  async function look<T>(at: number | undefined, see: (view: View, me: Member) => T): Promise<T> {
    if (at === undefined) return session.read(see);
    requireOperator(session.identity, "replay the board");
    const rewind = await pastStates.rewindTo(at);
    return session.read((view, me) => see(rewind(view), me));
  }

  return (
    new Hono()
      // The descriptor behind this session can be revoked while the page is open.
      .use((_c, next) => session.read(() => {}).then(next))
      .get("/live", (c) => {
        const { after } = parse(z.object({ after: position.default(0) }), c.req.query());
        c.header("Content-Type", "application/x-ndjson");
        return stream(c, async (body) => {
          const gone = new AbortController();
          body.onAbort(() => gone.abort());
          for await (const frame of liveFrames(session, after, gone.signal)) await body.writeln(JSON.stringify(frame));
        });
      })
      .get("/replay", async (c) => {
        const { at } = parse(z.object({ at: position }), c.req.query());
        return c.json(await look(at, (view, me) => pastFrame(session.team.name, view, me)));
      })
      .get("/task", async (c) => {
        const { id, at } = parse(z.object({ id: z.string(), at: position.optional() }), c.req.query());
        const { task, history } = await look(at, (view, me) => taskFile(view, me, id));
        const change = at === undefined ? await changeUnderReview(session, task) : undefined;
        return c.json({ task: { ...task, change }, history } satisfies TaskFile);
      })
      .get("/feed", async (c) => c.json(await searchFeed(session, parse(feedQuery, c.req.query()))))
      .get("/timeline", async (c) => {
        requireOperator(session.identity, "see the timeline");
        const query = parse(z.object({ at: position.optional(), minutes: position.optional() }), c.req.query());
        return c.json(await pastStates.timeline(query.at, query.minutes));
      })
      .post("/actions/:name", limitBody, async (c) => {
        const tool = actionNamed(c.req.param("name"));
        // `parse` reads JSON text wherever an object is declared.
        return c.json({ text: tool.text(await callTool(session, tool, await c.req.text())) });
      })
  );
}
