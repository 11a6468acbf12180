import { useEffect, useRef, useState } from "preact/hooks";
import type { ActionInput, ActionName } from "../../tools/board/actions.ts";
import type { Failure } from "../guards.ts";
import { currentRoute, queryOf } from "./route.ts";
import { forPeople } from "./wording.ts";

export const RETRY_MS = 1_000;

/** The server answered, and refused. Any other error means that it was not reached. */
export class Refused extends Error {
  readonly code: string;
  readonly status: number;

  constructor({ code, message }: Failure, status: number) {
    super(forPeople(message.replace(`${code}: `, "")));
    this.code = code;
    this.status = status;
  }
}

export function explain(error: unknown): string {
  return error instanceof Refused ? error.message : "The board cannot be reached. Is “crewline board” still running?";
}

let link = new AbortController();

/** Fails every request under way. Over a link that has stalled, they would hang for ever. */
export function dropRequests(): void {
  link.abort();
  link = new AbortController();
}

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(currentRoute().token ?? "")}` };
  const response = await fetch(`/api/${path}`, { ...init, headers, signal: link.signal });
  if (!response.ok) throw new Refused(await response.json(), response.status);
  return response;
}

type Query = Parameters<typeof queryOf>[0];

export async function read<T>(path: string, parameters: Query): Promise<T> {
  return (await request(`${path}?${queryOf(parameters)}`)).json();
}

/** Runs a tool, and resolves to what it says. */
export async function act<Name extends ActionName>(name: Name, input: ActionInput<Name>): Promise<string> {
  const response = await request(`actions/${name}`, { method: "POST", body: JSON.stringify(input) });
  const { text }: { text: string } = await response.json();
  return forPeople(text);
}

export interface Answer<T> {
  data?: T;
  error?: unknown;
}

/** Asking again would get the same answer. */
function isFinal(error: unknown): boolean {
  return (
    error instanceof Refused &&
    error.status < 500 &&
    error.code !== "TEAM_TOKEN_REQUIRED" &&
    !error.code.startsWith("TEAM_JOURNAL")
  );
}

/**
 * Fetches, and again whenever the parameters or `version` change; without parameters it does nothing. One request
 * runs at a time and the last answer stays meanwhile, so a dragged slider neither floods the server nor flickers.
 * After a failure the last answer stays too, and it tries again.
 */
export function useQuery<T>(path: string, parameters?: Query, version = 0): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { key?: string }>({});
  const isAsking = useRef(false);
  const key = parameters && `${path}?${queryOf(parameters)} ${version}`;
  useEffect(() => {
    if (isAsking.current) return undefined;
    if (answer.key === key) {
      if (!answer.error || isFinal(answer.error)) return undefined;
      const timer = setTimeout(() => setAnswer({ ...answer, key: undefined }), RETRY_MS);
      return () => clearTimeout(timer);
    }
    if (!parameters) return setAnswer({});
    isAsking.current = true;
    const settle = (outcome: Answer<T>): void => {
      isAsking.current = false;
      setAnswer({ key, ...outcome });
    };
    read<T>(path, parameters).then(
      (data) => settle({ data }),
      (error: unknown) => settle({ error, data: isFinal(error) ? undefined : answer.data }),
    );
    return undefined;
  }, [key, answer]);
  return parameters ? answer : {};
}

/** A number that goes up every `ms`: the version of a query whose answer changes without an event. */
export function useTicks(ms: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((before) => before + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return ticks;
}
