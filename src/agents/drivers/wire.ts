import { connectRpc } from "../../process/json-lines.ts";
import type { Child } from "../../process/launcher.ts";
import { type Fields, fields, string } from "./fields.ts";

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

/** `connectRpc` for a CLI whose messages have no types here. */
export function connectPeer(child: Child, { onNotification, requests }: PeerHandlers): Peer {
  const rpc = connectRpc(child, (method, params) => onNotification(string(method), fields(params)));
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
