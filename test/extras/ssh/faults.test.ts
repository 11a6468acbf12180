import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { parentOf } from "../../teammates/crew.ts";
import { hang, say, shell } from "../support/steps.ts";
import { processesBeside } from "./far-host.ts";
import { createRemoteCrew, LEAVE_ORPHAN } from "./support.ts";

/** Claude Code in mid-turn on a far host, where it has left an orphan. */
async function atWork() {
  const crew = await createRemoteCrew();
  const { ok, model, far, reaches, events, running } = crew;
  const script = model.script({ member: "alice" }, shell(LEAVE_ORPHAN, { outsideSandbox: true }), hang());
  await ok(["spawn", "alice", "--cli=claude", "--prompt=Remember the herons"]);
  const { pid: ssh } = await reaches("alice", "waiting_for_approval");
  await ok(["approve", (await events("request.opened"))[0].request_id]);
  await script.finished();
  await running("sleep 7777");
  const earlier = far.processes();

  /** Waits for the member to be back, and holds that nothing of its earlier process was left when it was launched. */
  async function expectResumedAlone() {
    script.add(say("Back"));
    await ok(["send", "alice", "Which birds?"]);
    const isEarlier = ({ pid }: { pid: number }) => earlier.some((process) => process.pid === pid);
    const together = await eventually(() => {
      const now = far.processes();
      expect(now.filter((process) => !isEarlier(process) && process.line.startsWith("claude"))).not.toEqual([]);
      return now.filter(isEarlier);
    }, 100_000);
    expect(together).toEqual([]);
    expect((await script.request("Which birds?")).text).toContain("Remember the herons");
    await reaches("alice", "idle");
  }
  return { ...crew, ssh, earlier, expectResumedAlone };
}

test("a link that goes silent leaves nothing on the far host, and the member resumes when it is back", async () => {
  const { far, deserted, events, notices, reaches, expectResumedAlone } = await atWork();
  far.cut();
  await deserted();
  await reaches("alice", "paused", {});
  expect(await notices("member-trouble")).toMatchObject([{ content: expect.stringContaining("No login on far") }]);
  far.heal();
  await expectResumedAlone();
  expect((await events("run.stopped"))[0].error).toContain("The link to far was lost");
});

test("a stop over a silent link returns only when the far host has let go", async () => {
  const { far, ok } = await atWork();
  far.cut();
  await ok(["stop"]);
  expect(far.processes()).toEqual([]);
});

test.for(["ssh", "the supervisor"])("when %s dies unheard, the next process waits for the last", async (victim) => {
  const { far, ssh, earlier, expectResumedAlone } = await atWork();
  // The login's sshd is held still, so the far end hears nothing although the host can be reached.
  const farEnd = earlier.find(({ line }) => line.startsWith("node -e")) ?? expect.unreachable();
  process.kill(parentOf(farEnd.pid), "SIGSTOP");
  const server = processesBeside(process.pid).find(
    ({ pid, line }) => line.includes("--until-eof") && parentOf(pid) === parentOf(ssh),
  );
  process.kill(victim === "ssh" ? ssh : parentOf(ssh), "SIGKILL");
  expect(far.processes()).toContainEqual(farEnd);
  await expectResumedAlone();
  expect(server && parentOf(server.pid)).toBe(0);
});

test.for(["ssh", "the far end"])("SIGKILL of %s leaves no orphan", async (victim) => {
  const { ssh, earlier, deserted } = await atWork();
  process.kill(
    victim === "ssh" ? ssh : (earlier.find(({ line }) => line.startsWith("node -e"))?.pid ?? NaN),
    "SIGKILL",
  );
  await deserted();
});
