import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from "json-rpc-2.0";
import type { Child } from "../../process/launcher.ts";
import { isRecord } from "../../team/parse.ts";
import { type Fields, fields, string } from "./fields.ts";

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
export function readLines(child: Pick<Child, "stdout">, onMessage: (message: Fields) => void): void {
  let open = "";
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const message of lines.map(parseLine).filter(isRecord)) onMessage(message);
  });
}

export interface Peer {
  /** Rejects with the exit's cause if the program ends first. */
  request(method: string, params?: object): Promise<Fields>;
  notify(method: string, params?: object): void;
  isGone(): boolean;
}

export interface PeerHandlers {
  onNotification(method: string, params: Fields): void;
  requests: Record<string, (params: Fields) => Promise<object>>;
}

/** Speaks JSON-RPC with the process whose stdio this is, one message to a line. Other lines are ignored. */
export function connectRpc(
  other: Pick<Child, "stdin" | "stdout">,
  onNotification?: PeerHandlers["onNotification"],
): JSONRPCServerAndClient {
  const quiet = { errorListener: (): void => {} };
  const client = new JSONRPCClient((message) => writeLine(other, message));
  const rpc = new JSONRPCServerAndClient(new JSONRPCServer(quiet), client, quiet);
  readLines(other, (message) => {
    if (onNotification && message.id === undefined) onNotification(string(message.method), fields(message.params));
    // Codex leaves the version out.
    else rpc.receiveAndSend({ ...message, jsonrpc: "2.0" }).catch(() => {});
  });
  return rpc;
}

/** `connectRpc` for a CLI whose messages have no types here. */
export function connectPeer(child: Child, { onNotification, requests }: PeerHandlers): Peer {
  const rpc = connectRpc(child, onNotification);
  for (const [method, handle] of Object.entries(requests)) rpc.addMethod(method, (params) => handle(fields(params)));
  let gone: string | undefined;
  void child.exited.then(({ cause }) => {
    gone = cause;
    rpc.rejectAllPendingRequests(cause);
  });
  return {
    async request(method, params) {
      if (gone) throw new Error(gone);
      return fields(await rpc.request(method, params));
    },
    notify: (method, params) => rpc.notify(method, params),
    isGone: () => gone !== undefined,
  };
}
