import { useEffect, useState } from "preact/hooks";
import type { Card, Frame } from "../frame.ts";
import { Refused, request } from "./client.ts";

const RETRY_MS = 1_000;

export interface Live {
  /** With every task. It stays while the link is down. */
  frame?: Frame;
  isConnected: boolean;
  /** Why the server will not show the team. */
  refusal?: Refused;
}

async function* linesOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (partial + chunk.value).split("\n");
    partial = lines.pop() ?? "";
    yield* lines;
  }
}

/** Follows the team until `signal` fires. After a break it asks for what came after the last event it saw. */
async function follow(show: (live: Live) => void, signal: AbortSignal): Promise<void> {
  const cards = new Map<string, Card>();
  let frame: Frame | undefined;
  while (!signal.aborted) {
    let refusal: Refused | undefined;
    try {
      for await (const line of linesOf(await request(`live?after=${frame?.seq ?? 0}`, { signal }))) {
        const update: Frame = JSON.parse(line);
        for (const card of update.tasks) {
          if (card.status === "deleted") cards.delete(card.id);
          else cards.set(card.id, card);
        }
        frame = { ...update, tasks: frame && update.tasks.length === 0 ? frame.tasks : [...cards.values()] };
        show({ frame, isConnected: true });
      }
    } catch (error) {
      // Trouble with the journal may pass, and must not take away a board with a form half filled in.
      if (error instanceof Refused && (!frame || error.status === 401 || error.status === 403)) refusal = error;
    }
    if (!signal.aborted) show({ frame, isConnected: false, refusal });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export function useLive(): Live {
  const [live, setLive] = useState<Live>({ isConnected: false });
  useEffect(() => {
    const left = new AbortController();
    void follow(setLive, left.signal);
    return () => left.abort();
  }, []);
  return live;
}
