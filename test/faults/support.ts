import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { Server } from "../../bench/server.ts";
import { BIN, type Project } from "../support/project.ts";

/** Runs `crewline ARGS` through a wrapper command that limits it. */
export function runUnder(project: Project, wrapper: string[], args: string[]) {
  const [file, ...rest] = [...wrapper, process.execPath, BIN, ...args];
  return spawnSync(file, rest, { cwd: project.dir, env: project.env, encoding: "utf8" });
}

export async function serveUnder(project: Project, wrapper: string[], env = {}) {
  const argv = [...wrapper, process.execPath, BIN, "mcp"];
  const server = new Server({ argv, cwd: project.dir, env: { ...project.env, ...env } });
  project.onCleanup(() => server.stop());
  await server.initialize();
  return server;
}

/** The text of every message in the journal. */
export async function sentIn(project: Project) {
  return (await project.log()).filter(({ type }) => type === "message.sent").map(({ content }) => content);
}

/** Sends through a server under `wrapper` until there is no room. That server must go on answering reads. */
export async function fillUntilRefused(project: Project, wrapper: string[]) {
  const server = await serveUnder(project, wrapper);
  const acknowledged: string[] = [];
  let refusal: string | undefined;
  while (refusal === undefined && acknowledged.length < 1_000) {
    const content = `${acknowledged.length} `.padEnd(10_000, "x");
    await server.call("send_message", { to: "user", content }).then(
      () => acknowledged.push(content),
      (error) => (refusal = error.message.replace("send_message: ", "")),
    );
  }
  expect(acknowledged).not.toEqual([]);
  expect(await server.call("view_task")).toContain("No open tasks");
  return { server, acknowledged, refusal };
}
