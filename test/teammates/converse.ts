import { PassThrough } from "node:stream";
import { expect, vi } from "vitest";
import type { AgentEvent, Driver } from "../../src/agents/drivers/driver.ts";
import type { Vendor } from "../../src/agents/vendors/vendor.ts";
import { connectRpc } from "../../src/process/json-lines.ts";
import { addUsage, NO_USAGE } from "../../src/team/runs/state.ts";

interface Peer {
  /** What it answers, by method. */
  results?: Record<string, object>;
  /** The updates that it replays when a session is loaded. */
  history?: object[];
  vendor?: Vendor;
  resume?: string;
}

const RESULTS = { initialize: { agentCapabilities: { loadSession: true } }, "session/new": { sessionId: "s" } };

/** Starts a driver on a JSON-RPC peer in this process, which says what the test tells it to. */
export async function converse(driver: Driver, { results, history = [], vendor, resume }: Peer = {}) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const rpc = connectRpc({ stdin: stdout, stdout: stdin });
  const update = (update: object) => rpc.notify("session/update", { sessionId: "s", update });
  const received: unknown[] = [];
  const events: AgentEvent[] = [];
  let answerPrompt = (): Promise<object> => new Promise(() => {});
  let endTurn = () => {};
  rpc.applyServerMiddleware(async (_next, { id = null, method, params }) => {
    received.push({ method, params });
    if (method === "session/load") history.forEach(update);
    const result = method === "session/prompt" ? await answerPrompt() : ({ ...RESULTS, ...results }[method] ?? {});
    return id === null ? null : { jsonrpc: "2.0", id, result };
  });
  const askPermission = vi.fn(async () => ({ approved: false }));
  const conversation = await driver({
    launcher: {
      check: async () => {},
      stop: async () => {},
      launch: async () => ({ stdin, stdout, exited: new Promise(() => {}) }),
    },
    program: { command: "agent", args: [], env: {}, cwd: "/project", vendor, allowedHosts: ["example.com"] },
    resume,
    onEvent(event) {
      events.push(event);
      if (event.type === "turn_ended") endTurn();
    },
    askPermission,
  });

  /** An ACP turn in which the agent sends these updates and then this response. */
  function turn(updates: object[], response: object): Promise<void> {
    answerPrompt = async () => {
      updates.forEach(update);
      return response;
    };
    return new Promise((resolve) => {
      endTurn = resolve;
      conversation.push("push", "Go on");
    });
  }

  /** An ACP request for permission. Resolves to its outcome. */
  async function request(toolCall: object) {
    const options = ["allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
    return (await rpc.request("session/request_permission", { sessionId: "s", toolCall, options })).outcome;
  }

  const asked = (request: object) => vi.waitFor(() => expect(askPermission).toHaveBeenCalledWith(request), 10_000);
  const spent = () => events.flatMap((event) => (event.type === "usage" ? event.usage : [])).reduce(addUsage, NO_USAGE);
  return { conversation, rpc, received, events, update, turn, request, asked, spent };
}
