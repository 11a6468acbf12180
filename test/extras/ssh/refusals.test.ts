import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../support/mcp.ts";
import { createProject } from "../../support/project.ts";
import { createRemoteCrew } from "./support.ts";

test("whoever spawns hears why a teammate could not start on the other host", async () => {
  const on = (ssh: string, rest = {}) => ({ extends: "claude", ssh, ...rest });
  const cases = {
    impostor: [on("impostor"), /No login on impostor: .*Host key verification failed.*check the key/],
    stranger: [on("stranger"), /No login on stranger: .*Host key verification failed.*check the key/],
    locked: [on("locked"), /No login on locked: .*Permission denied.*Set up a key/],
    closed: [on("closed"), /No login on closed: .*Connection refused/],
    absent: [on("far", { command: "no-such-cli" }), /On far: "no-such-cli" is not installed/],
    homeless: [on("far", { cwd: "nowhere" }), /On far: The folder \S+\/home\/nowhere does not exist/],
    anonymous: [on("far", { env: { ANTHROPIC_API_KEY: "" } }), /On far: claude is not logged in/],
    placeless: [on("far", { cwd: undefined }), /clis.placeless has ssh but no cwd/],
  } as const;
  const kinds = Object.fromEntries(Object.entries(cases).map(([name, [kind]]) => [name, kind]));
  const { run, far, deserted } = await createRemoteCrew(kinds);
  for (const [name, [, cause]] of Object.entries(cases)) {
    expect(await run(["spawn", name, `--cli=${name}`])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(cause),
    });
  }
  expect(readFileSync(join(far.sandbox.root, "no_hosts"), "utf8")).toBe("");

  far.sandbox.write("home/.bashrc", "PATH=/nowhere\n");
  expect((await run(["spawn", "alice", "--cli=claude"])).stderr).toContain("far has no Node 20 or later");
  await deserted();
});

test("what needs this host's files is refused, and `up` looks at the other host", async () => {
  const project = createProject();
  const { run, ok, dir, events } = await createRemoteCrew({ absent: { command: "no-such-cli" } }, project);
  const lead = await connect(project);
  expect(await lead.refused("spawn_teammate", { name: "alice", cli: "claude", context: "fork" })).toContain(
    "far, which does not have your conversation",
  );

  writeFileSync(join(dir, "flow.mjs"), 'export default ({ agent }) => agent("Hello", { cli: "claude" });');
  const { stdout, stderr } = await run(["run", "flow.mjs"]);
  expect(stdout + stderr).toContain("This kind runs on far");

  writeFileSync(join(dir, "team.yaml"), "members:\n  - name: alice\n    cli: absent\n");
  expect((await run(["up", "team.yaml"])).stderr).toContain('On far: "no-such-cli" is not installed');
  writeFileSync(join(dir, "team.yaml"), "members:\n  - name: alice\n    cli: claude\n");
  expect(await ok(["up", "team.yaml", "--dry-run"])).toContain("alice");
  expect(await events("run.requested")).toEqual([]);
});

test("a host is never an option or a command", async () => {
  const { run } = createProject();
  const declare = async (ssh: string) =>
    (await run(["init", `--set=clis=${JSON.stringify({ claude: { ssh } })}`])).code;
  for (const host of ["-v", "me@-v", "ssh://-v", "far -v", "far;true", "$(true)"]) expect(await declare(host)).toBe(1);
  for (const host of ["far", "me@far.example.com", "ssh://me@[::1]:2222"]) expect(await declare(host)).toBe(0);
});
