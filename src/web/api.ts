import { bodyLimit } from "hono/body-limit";
import { stream } from "hono/streaming";
import { Hono } from "hono/tiny";
import * as z from "zod";
import { logPath } from "../agents/logs.ts";
import { readTranscript, type Transcript } from "../agents/transcript.ts";
import { loadVendors } from "../agents/vendors/index.ts";
import type { View } from "../team/draft.ts";
import { parse } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { findMember, requireOperator } from "../team/roster/lookup.ts";
import type { Member } from "../team/roster/state.ts";
import { quote, unique } from "../team/text.ts";
import { report } from "../tools/report.ts";
import type { Session } from "../tools/session.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import { ACTIONS } from "./actions.ts";
import { diffQuery, taskPatch, undeliveredPatch } from "./diffs.ts";
import { feedQuery, searchFeed } from "./feed.ts";
import { liveFrames } from "./live.ts";
import { pastFrame } from "./past-frame.ts";
import { PastStates } from "./past-states.ts";
import { taskFile } from "./task-file.ts";
import { listTasks, taskQuery } from "./task-list.ts";

/** Enough for the longest message that a team can allow, however it is escaped. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** An empty line this often lets the page tell a quiet team from a dead link. */
const HEARTBEAT_MS = 2_000;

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

async function transcriptOf(session: Session, name: string, bytes: number): Promise<Transcript> {
  const member = await session.read(({ state }, me) => {
    if (name !== me.name) requireOperator(me, "read a teammate's transcript");
    return findMember(state, name);
  });
  return readTranscript(logPath(session.team, member.name, member.run?.project), bytes);
}

/** The page's data and actions, all under the session's scope. */
export function createApi(session: Session): Hono {
  // The signal is replaced when the team is finished or set back, and its past must then be read again.
  const pasts = new WeakMap<AbortSignal, PastStates>();
  async function pastStates(): Promise<PastStates> {
    const history = await session.team.read(() => session.team.rewound);
    const past = pasts.get(history) ?? new PastStates(session.team);
    pasts.set(history, past);
    return past;
  }

  /** Looks at the team now or, for an operator, as of event `at`. */
  async function look<T>(at: number | undefined, see: (view: View, me: Member) => T): Promise<T> {
    if (at === undefined) return session.read(see);
    requireOperator(session.identity, "replay the board");
    const rewind = await (await pastStates()).rewindTo(at);
    return session.read((view, me) => see(rewind(view), me));
  }

  return (
    new Hono()
      // The descriptor behind this session can be revoked while the page is open.
      .use((_c, next) => session.read(() => {}).then(next))
      .get("/live", (c) => {
        const { after, once } = parse(
          z.object({ after: position.default(0), once: z.boolean().optional() }),
          c.req.query(),
        );
        c.header("Content-Type", "application/x-ndjson");
        return stream(c, async (body) => {
          const gone = new AbortController();
          body.onAbort(() => gone.abort());
          const heartbeat = setInterval(() => void body.writeln(""), HEARTBEAT_MS);
          try {
            for await (const frame of liveFrames(session, after, gone.signal)) {
              await body.writeln(JSON.stringify(frame));
              if (once) break;
            }
          } finally {
            clearInterval(heartbeat);
          }
        });
      })
      .get("/replay", async (c) => {
        requireOperator(session.identity, "replay the board");
        const { at } = parse(z.object({ at: position }), c.req.query());
        return c.json(await pastFrame(session, await (await pastStates()).rewindTo(at)));
      })
      .get("/tasks", async (c) => {
        const query = parse(taskQuery, c.req.query());
        return c.json(await listTasks(session.team, query, (see) => look(query.at, see)));
      })
      .get("/task", async (c) => {
        const { id, at } = parse(z.object({ id: z.string(), at: position.optional() }), c.req.query());
        return c.json(await look(at, (view, me) => taskFile(view, me, id)));
      })
      .get("/diff", async (c) => {
        const query = parse(diffQuery, c.req.query());
        return c.json(await taskPatch(session, query, (see) => look(query.at, see)));
      })
      .get("/undelivered", async (c) => c.json(await undeliveredPatch(session)))
      .get("/transcript", async (c) => {
        const { member, bytes } = parse(z.object({ member: z.string(), bytes: z.int().min(1) }), c.req.query());
        return c.json(await transcriptOf(session, member, bytes));
      })
      .get("/report", async (c) => c.json(await callTool(session, report, {})))
      .get("/kinds", async (c) => {
        requireOperator(session.identity, "launch a teammate");
        const own = await session.read(({ state }) => Object.keys(state.settings.clis));
        return c.json(unique([...own, ...(await loadVendors()).keys()]));
      })
      .get("/feed", async (c) => c.json(await searchFeed(session, parse(feedQuery, c.req.query()))))
      .get("/timeline", async (c) => {
        requireOperator(session.identity, "see the timeline");
        const query = parse(z.object({ at: position.optional(), minutes: position.optional() }), c.req.query());
        return c.json(await (await pastStates()).timeline(query.at, query.minutes));
      })
      .post("/actions/:name", limitBody, async (c) => {
        const tool = actionNamed(c.req.param("name"));
        // `parse` reads JSON text wherever an object is declared.
        return c.json({ text: tool.text(await callTool(session, tool, await c.req.text())) });
      })
  );
}
