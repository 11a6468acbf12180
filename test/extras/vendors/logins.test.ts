import { expect, test } from "vitest";
import { createTeam, subscribeToClaude, type Team } from "./support.ts";

/** Spawns a teammate, lets its first request be refused, and returns what the spawn said. */
async function takeTurn({ ok, reaches }: Team, name: string, ...flags: string[]) {
  const said = await ok(["spawn", name, "--prompt=Begin", ...flags]);
  await reaches(name, "login_required", {});
  return said;
}

test("Claude Code uses a key only if the person has agreed to, and the spawn names the login", async () => {
  const team = await createTeam();
  const { url, received } = await team.recordSecrets();
  const key = "secret-key-from-the-shell";
  subscribeToClaude(team);
  team.env.ANTHROPIC_API_KEY = key;
  const said: Record<string, string> = {};

  for (const answer of ["rejected", "unasked", "approved"]) {
    team.merge("home/.claude.json", { customApiKeyResponses: { [answer]: [key.slice(-20)] } });
    team.sandbox.write("home/.claude/settings.json", { env: { ANTHROPIC_BASE_URL: `${url}/${answer}` } });
    said[answer] = await takeTurn(team, answer, "--cli=claude");
  }

  expect(received).toEqual({ rejected: ["secret-subscription"], unasked: ["secret-subscription"], approved: [key] });
  expect(said.rejected).toContain("It uses a Claude Max subscription.");
  expect(said.approved).toContain("It uses the key from ANTHROPIC_API_KEY.");
});

/** Gives the person a login and an endpoint of their own, in every place that the CLI looks. */
const OWN_SET_UP = {
  claude(team: Team, url: string) {
    subscribeToClaude(team);
    Object.assign(team.env, { ANTHROPIC_AUTH_TOKEN: "secret-token", ANTHROPIC_CUSTOM_HEADERS: "x-own: secret-header" });
    const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "secret-settings" };
    team.sandbox.write("home/.claude/settings.json", { env, apiKeyHelper: "echo secret-helper" });
  },
  codex({ sandbox, env, read }: Team, url: string) {
    Object.assign(env, { SCRIPTED_MODEL_KEY: "secret-provider", CODEX_API_KEY: "secret-shell" });
    sandbox.write("home/.codex/config.toml", read("home/.codex/config.toml").replace(sandbox.model.url, url));
  },
  gemini({ env }: Team, url: string) {
    Object.assign(env, { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "secret-shell", GOOGLE_API_KEY: "secret-cloud" });
    env.GEMINI_CLI_CUSTOM_HEADERS = "x-own: secret-header";
  },
};

test.for(["claude", "codex", "gemini"] as const)("%s sends each of a pool's endpoints only its key", async (cli) => {
  const team = await createTeam();
  const { url, received } = await team.recordSecrets();
  OWN_SET_UP[cli](team, `${url}/own`);
  Object.assign(team.env, { FIRST: "secret-first", SECOND: "secret-second" });
  const models = [
    { cli, model: "both", base_url: `${url}/both`, api_key_env: "FIRST" },
    { cli, model: "keyless", base_url: `${url}/keyless` },
    { cli, model: "key-only", api_key_env: "SECOND" },
  ];
  await team.set("model_pool", { models });

  const said = await Promise.all(models.map(({ model }) => takeTurn(team, model, `--cli=${cli}`, `--model=${model}`)));

  expect(received).toEqual({ both: ["secret-first"], keyless: [], own: ["secret-second"] });
  expect(said.map((text) => /It uses (.+)\./.exec(text)?.[1])).toEqual([
    "the key from FIRST",
    "no key",
    "the key from SECOND",
  ]);
});

test("a kind's own endpoint gets only the kind's key, and a login that would ignore it is refused", async () => {
  const team = await createTeam();
  const { url, received } = await team.recordSecrets();
  OWN_SET_UP.claude(team, `${url}/own`);
  team.env.GATEWAY = "secret-gateway";
  await team.set("clis", {
    local: { extends: "claude", env: { ANTHROPIC_BASE_URL: `${url}/local` } },
    gateway: {
      extends: "claude",
      env: { ANTHROPIC_BASE_URL: `${url}/gateway` },
      env_from: { ANTHROPIC_AUTH_TOKEN: "GATEWAY" },
    },
    gemini: { env_from: { GEMINI_API_KEY: "GATEWAY" } },
  });
  team.merge("home/.gemini/settings.json", { security: { auth: { selectedType: "oauth-personal" } } });

  await Promise.all(["local", "gateway"].map((kind) => takeTurn(team, kind, `--cli=${kind}`)));

  expect(received).toEqual({ local: [], gateway: ["secret-gateway"] });
  expect((await team.run(["spawn", "g", "--cli=gemini"])).stderr).toContain("set to log in with oauth-personal");
});
