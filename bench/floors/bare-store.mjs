// The bare methods, answering one JSON-RPC request per line.
import { createInterface } from "node:readline";
import { methods } from "./bare-sqlite.mjs";

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await methods[method](params) }));
}
