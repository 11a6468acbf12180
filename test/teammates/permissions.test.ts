import fc from "fast-check";
import { expect, test } from "vitest";
import { isPreapproved } from "../../src/agents/allowed.ts";
import { driver as codex } from "../../src/agents/drivers/codex.ts";
import { shellCommand } from "../../src/agents/drivers/codex-command.ts";
import { permissionHeading, requireShown } from "../../src/team/requests/summary.ts";
import { eventually } from "../support/project.ts";
import { converse } from "./converse.ts";
import { createCrew } from "./crew.ts";

const kind = { allowed_commands: ["npm test"], allowed_hosts: ["example.com", "*.example.org"] };
const isFree = (request: object) => isPreapproved({ text: "", ...request }, kind, { CREWLINE_PORT: "20010" });

test.for([
  ["npm test", true],
  ["npm test -- src/a.test.ts --bail=1", true],
  ["npm test -- src\\a.test.ts", true],
  ["npm testify", false],
  ["npm test && rm x", false],
  ["npm test\nrm x", false],
  ["npm test \\\nrm x", false],
  ["npm test $(rm x)", false],
  ["npm test (rm x)", false],
  ["npm test `rm x`", false],
  ["npm test > x", false],
  ["X=1 npm test", false],
  ["", false],
  ["curl -s localhost:20019/api/items?page=2", true],
  ['curl -sS -i "http://127.0.0.1:$CREWLINE_PORT/"', true],
  ["curl localhost:20020", false],
  ["curl localhost:20009", false],
  ["curl localhost:20010@example.com", false],
  ["curl -sL localhost:20010", false],
  ["curl -s localhost:20010 -o x", false],
  ["curl -s localhost:20010/\nrm x", false],
] as const)("with `npm test` allowed and ports from 20010, %j needs no approval: %s", ([command, expected]) => {
  expect(isFree({ command })).toBe(expected);
});

test("an allowed host covers no other name, and a teammate without ports has none to read", () => {
  const hosts = ["example.com", "a.example.com", "badexample.com", "example.org", "a.b.example.org", "badexample.org"];
  expect(hosts.filter((host) => isFree({ host }))).toEqual(["example.com", "a.b.example.org"]);
  expect(isPreapproved({ text: "", command: "curl localhost:5" }, kind, { CREWLINE_PORT: "" })).toBe(false);
});

test.for([
  [String.raw`"C:\\Program Files\\PowerShell\\7\\pwsh.exe" -Command 'npm test'`, true],
  [String.raw`"C:\\WINDOWS\\System32\\WindowsPowerShell\\v1.0\\powershell.exe" -NoProfile -Command 'npm test'`, true],
  ["/bin/zsh -lc 'npm test'", true],
  [String.raw`"C:\\project\\pwsh.exe" -Command 'npm test'`, false],
  ["./bash -c 'npm test'", false],
  ["/bin/bash -c 'rm x' 'npm test'", false],
] as const)("Codex's %s counts as `npm test`: %s", ([wrapped, expected]) => {
  expect(isFree({ command: shellCommand(wrapped) })).toBe(expected);
});

test("a command comes back exactly, whichever quotes Codex puts around its parts", () => {
  const part = fc.string({ unit: fc.constantFrom(..."a '\"\\$`\n") });
  const quote = (text: string) => (text.includes("'") ? `"${text.replace(/["\\$`]/g, "\\$&")}"` : `'${text}'`);
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), (parts) => {
      expect(shellCommand(`/bin/bash -c ${parts.map(quote).join("")}`)).toBe(parts.join(""));
    }),
    { seed: 5, numRuns: 300 },
  );
});

test.for([{ cwd: "/elsewhere" }, { kind: "writeStdin" }])("no rule covers a Codex command with %j", async (params) => {
  const { rpc, asked } = await converse(codex);
  await rpc.request("item/commandExecution/requestApproval", { command: "/bin/sh -c 'npm test'", ...params });
  await asked(expect.objectContaining({ text: expect.stringContaining("$ npm test"), command: undefined }));
});

test("a Codex that has no proxy gets no network, whichever hosts are allowed", async () => {
  const networkWith = async (results: Record<string, object>) => {
    const { received } = await converse(codex, { results });
    return received.find(({ method }) => method === "thread/start").params.config["permissions.crewline"].network;
  };
  const features = { "experimentalFeature/list": { data: [{ name: "network_proxy", stage: "beta" }] } };
  const forbidden = { "configRequirements/read": { requirements: { featureRequirements: { network_proxy: false } } } };
  expect(await networkWith(features)).toMatchObject({ enabled: true, domains: { "example.com": "allow" } });
  expect(await networkWith({})).toEqual({ enabled: false });
  expect(await networkWith({ ...features, ...forbidden })).toEqual({ enabled: false });
});

test("the line for a request gives its place, its reason and its line breaks, and none may be left out", () => {
  const request = { id: "req-1", kind: "permission", member: "alice", text: "$ ls #\nrm x", reason: 'A "look"' };
  const line = String.raw`alice asks permission, inside its sandbox (its reason: "A \"look\""): $ ls # ⏎ rm x`;
  const approve = (asks: string) => () => requireShown({ ...request, unsandboxed: false }, asks, permissionHeading);

  expect(approve(line)).not.toThrow();
  expect(approve(line.replace(" ⏎ ", "\n"))).not.toThrow();
  for (const part of [" ⏎", ", inside its sandbox", / \(.*\)/]) expect(approve(line.replace(part, ""))).toThrow(line);
});

test("the person can allow one exact command always, and a kind's mode can answer everything", async () => {
  const crew = await createCrew();
  const { clis } = await crew.json(["init"]).then(({ settings }) => settings);
  const withMode = (permission_mode: string) => ({ ...clis.agent, permission_mode });
  await crew.ok(["init", `--set=clis=${JSON.stringify({ ...clis, no: withMode("deny"), yes: withMode("allow") })}`]);
  const lead = await crew.invite("lead");
  const answers = (name: string) => crew.transcript(name, "answer").map(({ answer }) => answer);
  const request = (index: number) =>
    eventually(async () => (await crew.events("request.opened"))[index]?.request_id ?? expect.unreachable());
  await crew.spawn("alice", "!ask make clean\n!ask make clean\n!ask make clean all");
  const first = await request(0);
  await crew.spawn("bob", "!ask make clean\n!ask echo sk-abcdefghijklmnopqrstuvwxyz");
  await request(1);

  expect((await crew.run(["approve", first, "--always"], lead)).stderr).toContain("TEAM_USER_REQUIRED");
  expect(await crew.ok(["approve", first, "--always"])).toContain("agent may run exactly this command");

  await request(3);
  expect([answers("alice"), answers("bob")]).toEqual([["allow_once", "allow_once"], ["allow_once"]]);
  const withKey = (await crew.events("request.opened")).findLast(({ member }) => member === "bob").request_id;
  expect((await crew.run(["approve", withKey, "--always"])).stderr).toContain("cannot be allowed always");

  for (const name of ["no", "yes"]) await crew.ok(["spawn", name, `--cli=${name}`, "--prompt=!ask make clean"]);
  await eventually(() => expect([answers("no"), answers("yes")]).toEqual([["reject_once"], ["allow_once"]]));
  expect((await crew.entry("no", "prompt", 1)).prompt).toContain("Nobody");
  expect(await crew.events("request.opened")).toHaveLength(4);
});
