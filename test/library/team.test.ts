import { expect, test } from "vitest";
import { openTeam, Refusal } from "../../src/library/index.ts";
import * as operations from "../../src/library/operations.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { createProject, eventually } from "../support/project.ts";

async function createTeam() {
  const project = createProject();
  const user = await openTeam({ journal: project.journal, cwd: project.dir });
  project.onCleanup(user.close);
  async function join(name: string, scope?: "operator") {
    const team = await openTeam({ descriptor: await user.invite({ name, scope }) });
    project.onCleanup(team.close);
    return team;
  }
  const isWaiting = (name: string) =>
    eventually(async () =>
      expect((await user.listMembers()).members).toContainEqual(expect.objectContaining({ name, status: "online" })),
    );
  return { project, user, join, isWaiting };
}

test("every tool is a method", () => {
  const methods = Object.values(operations).map(({ name }) => name);
  expect(TOOLS.map(({ name }) => name).filter((name) => !methods.includes(name))).toEqual([]);
});

test("a program works beside the command line as a member", async () => {
  const { project, join } = await createTeam();
  const service = await join("service");
  expect(service).toMatchObject({ name: "main", member: "service", scope: "member" });

  const waiting = service.waitForChange({ timeout_s: 60 });
  await project.ok(["send", "service", "Deploy it"]);
  expect((await waiting).messages).toMatchObject([{ from: "user", content: "Deploy it" }]);
  expect((await service.waitForChange({ timeout_s: 0 })).messages).toEqual([]);

  await service.createTask({ tasks: [{ task_id: "deploy", title: "Deploy" }] });
  expect((await service.claimTask()).claimed?.id).toBe("deploy");
  await service.claimTask({ status: "completed", note: "Live" });
  expect(await project.json(["task", "get", "deploy"])).toMatchObject({ status: "completed", assignee: "service" });
});

test("refusals are typed, and the scope holds", async () => {
  const { join } = await createTeam();
  const service = await join("service");
  await expect(service.sendMessage({ to: "nobody", content: "Hi" })).rejects.toBeInstanceOf(Refusal);
  await expect(service.claimTask()).rejects.toMatchObject({ code: "TEAM_TASK_NOT_FOUND" });
  await expect(service.invite({ name: "eve" })).rejects.toMatchObject({ code: "TEAM_LEAD_REQUIRED" });
  await expect(service.events().next()).rejects.toMatchObject({ code: "TEAM_LEAD_REQUIRED" });
});

test("editing a result changes nothing in the team", async () => {
  const { user } = await createTeam();
  const { tasks } = await user.createTask({ tasks: [{ title: "Mine" }] });
  Object.assign(tasks[0], { title: "Edited", status: "blocked" });
  expect(await user.viewTask()).toMatchObject({ tasks: [{ title: "Mine", status: "pending" }] });
});

test("a signal ends a wait with its reason, and a fired one stops a write", async () => {
  const { user, join, isWaiting } = await createTeam();
  const service = await join("service");
  const stop = new AbortController();
  const waiting = service.waitForChange({ timeout_s: 600 }, stop);
  await isWaiting("service");
  stop.abort("enough");
  await expect(waiting).rejects.toBe("enough");
  await expect(service.createTask({ tasks: [{ title: "Late" }] }, stop)).rejects.toBe("enough");
  expect(await user.viewTask()).toMatchObject({ tasks: [] });
});

test("closing ends waits and iterators, and later calls say so", async () => {
  const { join, isWaiting } = await createTeam();
  const service = await join("service", "operator");
  const waiting = service.waitForChange({ timeout_s: 600 }).catch((error) => error.code);
  const following = service.events({ after: 1_000 }).next();
  await isWaiting("service");
  await service.close();
  expect(await waiting).toBe("TEAM_CLOSED");
  expect(await following).toMatchObject({ done: true });
  await expect(service.listMembers()).rejects.toMatchObject({ code: "TEAM_CLOSED" });
});

test("events are those of the log, and follow other processes until the descriptor is revoked", async () => {
  const { project, user, join } = await createTeam();
  const auditor = await join("auditor", "operator");
  const stored = [];
  for await (const event of auditor.events({ follow: false })) stored.push(event);
  expect(stored).toEqual(await project.log());

  const events = auditor.events({ after: stored.length });
  const next = events.next();
  await project.ok(["send", "lead", "News"]);
  expect((await next).value).toMatchObject({ type: "message.sent", content: "News" });
  await user.revoke({ name: "auditor" });
  await expect(events.next()).rejects.toMatchObject({ code: "TEAM_NOT_MEMBER" });
});
