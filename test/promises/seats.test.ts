import { expect, test } from "vitest";
import { connect, ERAS } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";

async function seated(project, name: string, era?) {
  const client = await connect(project, { name, era });
  return { ...client, seat: /You are (\S+) \(/.exec(await client.call("list_members"))[1] };
}

test.each(ERAS)("a teammate seat narrows the tools and refuses the rest (%s)", async (era) => {
  const project = createProject();
  expect((await seated(project, "claude-code", era)).seat).toBe("lead");
  const second = await connect(project, { name: "codex-mcp-client", era });
  expect(await second.toolNames()).toContain("read_inbox");

  expect(await second.refused("read_inbox")).toMatch(/^TEAM_LEAD_REQUIRED.*\nYou are codex, a teammate/);
  expect(await second.toolNames()).not.toContain("read_inbox");
  expect((await seated(project, "codex-mcp-client", era)).seat).toBe("codex-2");
});

test("restarted clients get their seats back, in any order, with their mail", async () => {
  const project = createProject();
  for (const client of [await seated(project, "claude-code"), await seated(project, "codex-mcp-client")]) {
    process.kill(client.pid, "SIGKILL");
  }
  await eventually(async () => expect(await project.ok(["members"])).not.toContain("online"));
  await project.ok(["send", "codex", "While you were out"]);

  const codex = await connect(project, { name: "codex-mcp-client" });
  expect(await codex.call("view_task")).toMatch(/You are codex.*While you were out/s);
  expect((await seated(project, "claude-code")).seat).toBe("lead");
});

test("a client that was once second leads when it comes back alone", async () => {
  const project = createProject();
  for (const client of [await seated(project, "claude-code"), await seated(project, "codex-mcp-client")]) {
    await client.close();
  }
  await eventually(async () => expect(await project.ok(["members"])).not.toContain("online"));
  expect((await seated(project, "codex-mcp-client")).seat).toBe("lead");
});

test("a seat is never an invited member's, nor that of a lead connected by descriptor", async () => {
  const project = createProject();
  await project.invite("codex");
  await (await connect(project, await project.invite("lead"))).call("list_members");
  expect((await seated(project, "codex-mcp-client")).seat).toBe("codex-2");
  expect((await seated(project, "User")).seat).toBe("agent");
});

test("a client whose seat was revoked does not become whoever is invited under that name", async () => {
  const project = createProject();
  await seated(project, "claude-code");
  const ousted = await seated(project, "codex-mcp-client");
  await project.ok(["invite", "codex", "--revoke"]);
  await project.invite("codex");
  expect(await ousted.refused("list_members")).toContain("TEAM_NOT_MEMBER");
});
