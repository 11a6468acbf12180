// PostgreSQL with nothing on top: durable transactions, and NOTIFY for waking. Answers one JSON-RPC request per line.
import { once } from "node:events";
import { createInterface } from "node:readline";
import pg from "pg";

const client = new pg.Client(process.env.DATABASE_URL);
await client.connect();

async function transaction(...statements) {
  await client.query("BEGIN");
  await client.query({ name: "insert", text: "INSERT INTO events (body) VALUES ($1)", values: ["x".repeat(200)] });
  for (const statement of statements) await client.query(statement);
  await client.query("COMMIT");
}

const methods = {
  create: () => client.query("CREATE TABLE events (seq bigserial PRIMARY KEY, body text)"),
  listen: () => client.query("LISTEN bell"),
  /** Returns how long the transaction took, in milliseconds. */
  async commit() {
    const start = performance.now();
    await transaction();
    return performance.now() - start;
  },
  send: () => transaction("NOTIFY bell"),
  notify: () => client.query("NOTIFY bell"),
  wait: () => once(client, "notification"),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  const result = await methods[method]();
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: typeof result === "number" ? result : null }));
}
