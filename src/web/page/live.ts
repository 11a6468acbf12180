import { useEffect, useState } from "preact/hooks";
import type { Card, Frame } from "../../tools/board/frame.ts";
import { dropRequests, RETRY_MS, Refused, request } from "./client.ts";

/** The server sends something every two seconds, so this much silence means that the link has stalled. */
const SILENCE_MS = 7_000;

export interface Live {
  /** With every task that has been sent. It stays while the link is down. */
  frame?: Frame;
  isConnected: boolean;
  /** Why the server will not show the team. */
  refusal?: Refused;
}

/** The lines of an answer. If they stop coming, it fails. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let watchdog = setTimeout(dropRequests, SILENCE_MS);
  try {
    const reader = (await request(path)).body?.pipeThrough(new TextDecoderStream()).getReader();
    let partial = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(dropRequests, SILENCE_MS);
      const lines = (partial + chunk.value).split("\n");
      partial = lines.pop() ?? "";
      yield* lines.filter(Boolean);
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/**
 * Follows the team until `signal` fires. After a break it asks for what came after the last event it saw.
 *
 * A browser allows six connections to one server, for all its tabs together. So only one tab keeps a stream open.
 * It tells the others of each change, and they ask for a single frame then, and once a second regardless.
 */
async function follow(show: (live: Live) => void, signal: AbortSignal): Promise<void> {
  const changes = new BroadcastChannel("changes");
  const cards = new Map<string, Card>();
  let frame: Frame | undefined;

  /** Resolves to whether the link is still good. */
  async function read(isStreaming: boolean): Promise<boolean> {
    let hasFrame = false;
    for await (const line of linesOf(`live?${isStreaming ? "" : "once=true&"}after=${frame?.seq ?? 0}`)) {
      const update: Frame = JSON.parse(line);
      // The job was finished and a new one has begun, so the tasks that the page holds are out of date.
      if (frame?.began && frame.began !== update.began) location.reload();
      for (const card of update.tasks) {
        if (card.status === "deleted") cards.delete(card.id);
        else cards.set(card.id, card);
      }
      frame = { ...update, tasks: frame && update.tasks.length === 0 ? frame.tasks : [...cards.values()] };
      show({ frame, isConnected: true });
      if (isStreaming) changes.postMessage(frame.seq);
      hasFrame = true;
    }
    return hasFrame && !isStreaming;
  }

  while (!signal.aborted) {
    try {
      const isGood = await navigator.locks.request("stream", { ifAvailable: true }, (lock) => read(lock !== null));
      if (!isGood) show({ frame, isConnected: false });
    } catch (error) {
      // Trouble with the journal may pass, and must not take away a board with a form half filled in.
      const isLockedOut = error instanceof Refused && (!frame || error.status === 401 || error.status === 403);
      if (!signal.aborted) show({ frame, isConnected: false, refusal: isLockedOut ? error : undefined });
    }
    await new Promise((resolve) => {
      changes.onmessage = resolve;
      setTimeout(resolve, RETRY_MS);
    });
  }
  changes.close();
}

export function useLive(): Live {
  const [live, setLive] = useState<Live>({ isConnected: false });
  useEffect(() => {
    const left = new AbortController();
    void follow(setLive, left.signal);
    return () => {
      left.abort();
      dropRequests();
    };
  }, []);
  return live;
}
