import { expect, test } from "vitest";
import { ERAS } from "../support/mcp.ts";
import { createProject, untilMemberWaits } from "../support/project.ts";
import { eventuallyShown, memberOf, post, serve, textOf, tokenFor, toolCall, visit } from "./support.ts";

const wait = (id: number, timeout_s = 600) => toolCall(id, "wait_for_change", { timeout_s });
const cancel = (requestId: number) => ({ method: "notifications/cancelled", params: { requestId } });

async function twoServers() {
  const project = createProject();
  const token = await tokenFor(project, "alice");
  const [here, there] = await Promise.all([serve(project), serve(project)]);
  const untilWaiting = (expected = true) => untilMemberWaits(project, "alice", expected);
  return { project, token, servers: { here, there }, here: here.url, there: there.url, untilWaiting };
}

test("mail is shown once and in order, whichever server each call reaches", async () => {
  const { project, token, here, there } = await twoServers();
  const lead = await visit(project, here, await tokenFor(project, "lead"));
  const sent = Array.from({ length: 30 }, (_, index) => `note-${index}`);
  for (const note of sent) await lead.call("send_message", { to: "alice", content: `${note} ${"x".repeat(3_000)}` });

  const shown: string[] = [];
  for (let id = 1; shown.length < sent.length; id++) {
    const text = await textOf(post(id % 2 ? here : there, token, wait(id)));
    shown.push(...(text.match(/note-\d+/g) ?? []));
  }
  expect(shown).toEqual(sent);
  await eventuallyShown(project, "alice", { unread: 0 });
});

test.each(ERAS)("a wait that a %s client cancels takes no mail", async (era) => {
  const { project, token, here, untilWaiting } = await twoServers();
  const alice = await visit(project, here, token, era);
  const giveUp = new AbortController();
  const waiting = alice.call("wait_for_change", { timeout_s: 600 }, giveUp).catch(() => "cancelled");
  await untilWaiting();
  giveUp.abort();
  await untilWaiting(false);
  await project.ok(["send", "alice", "Hello"]);
  expect(await waiting).toBe("cancelled");
  expect(await memberOf(project, "alice")).toMatchObject({ unread: 1 });
  expect(await alice.call("list_members")).toContain("Hello");
});

test("a wait whose client hangs up takes no mail", async () => {
  const { project, token, here, there, untilWaiting } = await twoServers();
  const waiting = await post(here, token, wait(1));
  await untilWaiting();
  await waiting.body?.cancel();
  await untilWaiting(false);
  await project.ok(["send", "alice", "Hello"]);
  expect(await textOf(post(there, token, wait(2)))).toContain("Hello");
});

test("a cancellation that reaches another server still ends the wait", async () => {
  const { token, here, there, untilWaiting } = await twoServers();
  const waiting = post(here, token, wait(1));
  await untilWaiting();
  expect((await post(there, token, cancel(1))).status).toBe(202);
  expect(await textOf(waiting)).toContain("TEAM_WAIT_ABORTED");
});

test.each(["here", "there"] as const)("a cancellation that crosses the answer returns its mail (%s)", async (where) => {
  const { project, token, ...urls } = await twoServers();
  await project.ok(["send", "alice", "Hello"]);
  expect(await textOf(post(urls.here, token, wait(1)))).toContain("Hello");
  await eventuallyShown(project, "alice", { unread: 0 });
  await post(urls[where], token, cancel(1));
  expect(await textOf(post(urls.there, token, wait(2)))).toContain("Hello");
});

test.each(["here", "there"] as const)("a new wait ends one that was silently abandoned (%s)", async (where) => {
  const { project, token, untilWaiting, ...urls } = await twoServers();
  const abandoned = post(urls.here, token, wait(1));
  await untilWaiting();
  const waiting = post(urls[where], token, wait(2));
  expect(await textOf(abandoned)).toContain("TEAM_WAIT_ABORTED");
  await project.ok(["send", "alice", "Hello"]);
  expect(await textOf(waiting)).toContain("Hello");
});

test("on SIGTERM a server answers its waits, ends its streams and exits", async () => {
  const { project, token, here, servers, untilWaiting } = await twoServers();
  const alice = await visit(project, here, token);
  const waiting = alice.call("wait_for_change", { timeout_s: 600 });
  await untilWaiting();
  servers.here.child.kill("SIGTERM");
  expect(await waiting).toContain("TEAM_WAIT_ABORTED");
  expect(await servers.here.done).toMatchObject({ code: 0, stderr: "" });
  expect(await memberOf(project, "alice")).toMatchObject({ status: "offline" });
});
