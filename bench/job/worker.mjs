// An ACP agent in a model's place. It acts only on what Crewline tells it, and logs each request that a model would
// have needed. The job file says how long a task takes and what its edit is.
import { exec, spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const { tasks, log, conflictShare, keepBoth } = JSON.parse(readFileSync(process.env.BENCH_JOB, "utf8"));
const record = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);
const sh = promisify(exec);
const send = (stream, message) => stream.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
let request;

function connect({ command, args, env }) {
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const child = spawn(command, args, { env: { ...process.env, ...variables }, stdio: ["pipe", "pipe", "inherit"] });
  const answers = [];
  createInterface(child.stdout).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    answers[id]?.(result);
  });
  return (method, params) => new Promise((done) => send(child.stdin, { id: answers.push(done) - 1, method, params }));
}

async function claimTask(input) {
  const start = performance.now();
  const { content } = await request("tools/call", { name: "claim_task", arguments: input });
  const text = content.map((block) => block.text).join("\n");
  record({ kind: "call", text, ms: performance.now() - start });
  return text;
}

/** Does what the text asks for, and returns the result of the call that follows, if there is one to make. */
async function actOn(text) {
  const last = (pattern) => [...text.matchAll(pattern)].at(-1)?.[1];
  const unready = last(/claim_task\(task_id=(\w+)\) before you edit/g);
  if (unready && !text.includes(`${unready} [in_progress`)) return claimTask({ task_id: unready });
  const given = last(/^(\w+) (?:".*" is now yours|\[in_progress @)/gm);
  const task_id = given ?? last(/(\w+) (?:".*" did not land|is not complete)/g);
  if (!task_id) return undefined;
  const { seconds, editAt, edit, paths } = tasks[task_id];
  const marked = last(/Conflicts are marked in: (.*?)\. Edit/g);
  if (marked) {
    record({ kind: "conflict" });
    await sleep(seconds * conflictShare * 1_000);
    await sh(`${keepBoth} ${marked.replaceAll(",", "")}`);
  } else if (given && !text.includes(`unfinished work on ${task_id}.`)) {
    const edited = sleep(seconds * editAt * 1_000).then(() => sh(edit));
    await Promise.all([edited, sleep(seconds * 1_000)]);
  }
  // A real history has files that Crewline questions, such as build output.
  const insisted = /^TEAM_(?!CHECK|MERGE)/.test(text) ? { paths } : {};
  return claimTask({ status: "completed", task_id, note: "Done, as asked.", ...insisted });
}

const METHODS = {
  initialize: () => ({ protocolVersion: 1 }),
  async "session/new"({ mcpServers: [server] }) {
    request = connect(server);
    await request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "bench", version: "1" },
    });
    return { sessionId: "one" };
  },
  async "session/prompt"({ sessionId, prompt: [{ text }] }) {
    record({ kind: "prompt", text });
    send(process.stdout, {
      method: "session/update",
      params: { sessionId, update: { sessionUpdate: "agent_thought_chunk" } },
    });
    for (let news = text; news; ) news = await actOn(news);
    return { stopReason: "end_turn" };
  },
};

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send(process.stdout, { id, result: await METHODS[method](params) });
});
