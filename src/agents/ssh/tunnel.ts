import type { Socket } from "node:net";

/** News of one connection: that it has opened, some of its bytes in base64 or, with neither, that it has closed. */
export interface Packet {
  id: number;
  opens?: boolean;
  data?: string;
}

/** One end of the TCP connections that a link carries. `ssh -R` would do, but many hosts forbid forwarding. */
export class Tunnel {
  readonly #sockets = new Map<number, Socket>();
  readonly #send: (packet: Packet) => void;
  #lastId = 0;

  constructor(send: (packet: Packet) => void) {
    this.#send = send;
  }

  /** Has the other end make a connection that continues this one. */
  open(socket: Socket): void {
    const id = ++this.#lastId;
    this.#send({ id, opens: true });
    this.join(id, socket);
  }

  join(id: number, socket: Socket): void {
    this.#sockets.set(id, socket);
    socket
      .setNoDelay()
      .on("data", (data) => this.#send({ id, data: data.toString("base64") }))
      .on("error", () => {})
      .on("close", () => this.#sockets.delete(id) && this.#send({ id }));
  }

  receive({ id, data }: Packet): void {
    if (data === undefined) this.#sockets.get(id)?.destroySoon();
    else this.#sockets.get(id)?.write(data, "base64");
  }
}
