import { once } from "node:events";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createProject } from "../../support/project.ts";
import { withTeammates } from "../../teammates/crew.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";

/** A project whose commands see the real CLIs and the scripted model. */
export async function createTeam(options?: { trusted: boolean }) {
  const sandbox = await CliSandbox.create(options);
  const project = createProject({ git: false });
  project.onCleanup(() => sandbox.dispose());
  Object.assign(project.env, sandbox.env, { CLAUDE_CODE_MAX_RETRIES: "0" });
  rmSync(project.dir, { recursive: true });
  symlinkSync(sandbox.project, project.dir);
  const read = (path: string) => readFileSync(join(sandbox.root, path), "utf8");

  return {
    ...withTeammates(project),
    sandbox,
    model: sandbox.model,
    read,
    /** Adds top-level keys to one of the sandbox's JSON files. */
    merge: (path: string, keys: object) => sandbox.write(path, { ...JSON.parse(read(path)), ...keys }),
    set: (name: string, value: unknown) => project.ok(["init", `--set=${name}=${JSON.stringify(value)}`]),
    /** An API that refuses everything, and notes the secrets that reach each first part of a path. */
    async recordSecrets() {
      const received: Record<string, string[]> = {};
      const server = createServer(({ url = "", headers }, response) => {
        const place = url.split("/")[1];
        const secrets = JSON.stringify(headers).match(/secret-[a-z-]+/g) ?? [];
        received[place] = [...new Set([...(received[place] ?? []), ...secrets])];
        response.writeHead(401, { "content-type": "application/json" }).end('{"error":{"message":"Refused"}}');
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      project.onCleanup(() => server.close().closeAllConnections());
      return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received };
    },
  };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;

export function subscribeToClaude({ sandbox, merge }: Team) {
  const login = { accessToken: "secret-subscription", refreshToken: "unused", expiresAt: Date.now() + 86_400_000 };
  const claudeAiOauth = { ...login, scopes: ["user:inference"], subscriptionType: "max" };
  sandbox.write("home/.claude/.credentials.json", { claudeAiOauth });
  merge("home/.claude.json", { oauthAccount: { emailAddress: "tester@example.com" } });
}
