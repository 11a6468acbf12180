import { expect } from "vitest";
import { eventually, type Project } from "../support/project.ts";

/** Runs `crewline board`, as the person or as the member given. */
export async function serveBoard(project: Project, member?: { env: Record<string, string> }, port = "0") {
  const server = project.start(["board", "--port", port, "--no-open"], member);
  await eventually(() => expect(server.output).toMatchObject({ stdout: expect.stringContaining("\n") }));
  const url = new URL(server.output.stdout);
  const headers = { authorization: `Bearer ${new URLSearchParams(url.hash.slice(1)).get("token")}` };
  const request = (path: string, init?: RequestInit) => fetch(new URL(`/api/${path}`, url), { headers, ...init });
  return {
    ...server,
    url,
    headers,
    request,
    get: async (path: string) => (await request(path)).json(),
    act: async (name: string, input: object) =>
      (await request(`actions/${name}`, { method: "POST", body: JSON.stringify(input) })).json(),
  };
}

/** Fills an empty team from events. Each may give its own `actor` and `time`. */
export async function importEvents(project: Project, events: object[]) {
  const time = new Date().toISOString();
  const lines = [
    { format: "crewline-team", version: 1, events: events.length },
    ...events.map((event, index) => ({ seq: index + 1, time, actor: "lead", ...event })),
  ];
  await project.ok(["import", "-"], { input: lines.map((line) => JSON.stringify(line)).join("\n") });
}
