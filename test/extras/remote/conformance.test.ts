import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { serve, tokenFor } from "../../serve/support.ts";
import { createProject } from "../../support/project.ts";

const CONFORMANCE = fileURLToPath(new URL("../node_modules/.bin/conformance", import.meta.url));

/** The suite cannot send a token, so a relay adds one and changes nothing else. */
async function withToken(url: string, token: string): Promise<string> {
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(url, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
      response.on("error", () => {}).pipe(outgoing);
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => relay.close().closeAllConnections());
  return `http://127.0.0.1:${(relay.address() as AddressInfo).port}/mcp`;
}

// The other scenarios need resources, prompts, logging or completion, or tools that only the suite's own server has.
test.each([
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-error",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
])("serve passes the MCP conformance scenario %s", async (scenario) => {
  const project = createProject();
  const url = await withToken((await serve(project)).url, await tokenFor(project, "lead"));
  const args = ["server", "--url", url, "--scenario", scenario];
  const { stdout } = await promisify(execFile)(CONFORMANCE, args, { cwd: project.dir, env: project.env });
  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
});
