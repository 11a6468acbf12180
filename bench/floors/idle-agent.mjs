// An ACP agent with no model. It tells the benchmark's port when each prompt arrives, and ends the turn at once
// unless the prompt says "hang".
import { connect } from "node:net";
import { createInterface } from "node:readline";

const bench = connect({ port: Number(process.env.BENCH_PORT), host: "127.0.0.1", noDelay: true }).unref();

createInterface(process.stdin).on("line", (line) => {
  const arrival = process.hrtime.bigint();
  const { id, method } = JSON.parse(line);
  if (method === "session/prompt") bench.write(`${arrival} ${process.ppid}\n`);
  if (id === undefined || line.includes("\\nhang\\n")) return;
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { sessionId: "one", stopReason: "end_turn" } }));
});
