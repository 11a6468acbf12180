import { useEffect, useRef, useState } from "preact/hooks";
import type { ActionInput, ActionName } from "../actions.ts";
import type { Failure } from "../guards.ts";
import { currentRoute, queryOf } from "./route.ts";

/** The server's "no". Any other error means that it was not reached. */
export class Refused extends Error {
  readonly code: string;
  readonly status: number;

  constructor({ code, message }: Failure, status: number) {
    super(message.replace(`${code}: `, ""));
    this.code = code;
    this.status = status;
  }
}

export function explain(error: unknown): string {
  return error instanceof Refused ? error.message : "The board cannot be reached. Is `crewline board` still running?";
}

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(currentRoute().token ?? "")}` };
  const response = await fetch(`/api/${path}`, { ...init, headers });
  if (!response.ok) throw new Refused(await response.json(), response.status);
  return response;
}

/** Runs a tool, and resolves to its text. */
export async function act<Name extends ActionName>(name: Name, input: ActionInput<Name>): Promise<string> {
  const response = await request(`actions/${name}`, { method: "POST", body: JSON.stringify(input) });
  const { text }: { text: string } = await response.json();
  return text;
}

export interface Answer<T> {
  data?: T;
  error?: unknown;
}

/**
 * Fetches, and again whenever the parameters or `version` change; without parameters it does nothing. One request
 * runs at a time and the last answer stays meanwhile, so a dragged slider neither floods the server nor flickers.
 */
export function useQuery<T>(path: string, parameters?: Parameters<typeof queryOf>[0], version = 0): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { key?: string }>({});
  const isAsking = useRef(false);
  const url = parameters && `${path}?${queryOf(parameters)}`;
  const key = url && `${url} ${version}`;
  useEffect(() => {
    if (isAsking.current || answer.key === key) return;
    if (!url) return setAnswer({});
    isAsking.current = true;
    const settle = (outcome: Answer<T>): void => {
      isAsking.current = false;
      setAnswer({ key, ...outcome });
    };
    request(url)
      .then((response) => response.json())
      .then(
        (data: T) => settle({ data }),
        (error: unknown) => settle({ error }),
      );
  }, [url, key, answer]);
  return url ? answer : {};
}
