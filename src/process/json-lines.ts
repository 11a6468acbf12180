import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";
import { isRecord } from "../team/parse.ts";
import type { Child } from "./launcher.ts";

export function writeLine(child: Pick<Child, "stdin">, message: unknown): void {
  child.stdin.write(`${JSON.stringify(message)}\n`);
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Calls back with each line that is a JSON object. Readline would also split at U+2028, which JSON leaves bare. */
export function readLines(child: Pick<Child, "stdout">, onMessage: (message: Record<string, unknown>) => void): void {
  let open = "";
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const message of lines.map(parseLine).filter(isRecord)) onMessage(message);
  });
}

/** Speaks JSON-RPC with the process whose stdio this is, one message to a line. Other lines are ignored. */
export function connectRpc(
  other: Pick<Child, "stdin" | "stdout">,
  onNotification?: (method: unknown, params: unknown) => void,
): JSONRPCServerAndClient {
  const quiet = { errorListener: (): void => {} };
  const client = new JSONRPCClient((message) => writeLine(other, message));
  const rpc = new JSONRPCServerAndClient(new JSONRPCServer(quiet), client, quiet);
  readLines(other, (message) => {
    if (onNotification && message.id === undefined) onNotification(message.method, message.params);
    // Codex leaves the version out.
    else rpc.receiveAndSend({ ...message, jsonrpc: "2.0" }).catch(() => {});
  });
  return rpc;
}
