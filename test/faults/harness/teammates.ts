import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Crewline } from "../../../bench/products/crewline.ts";
import type { Dice } from "./dice.ts";
import type { Member } from "./member.ts";

export const TEAMMATES = ["bridge-1", "bridge-2"];

export async function launchTeammates(team: Crewline) {
  const kind = { driver: "command", command: "sh", args: [join(import.meta.dirname, "teammate.sh")] };
  await team.cli("init", "--set", `clis=${JSON.stringify({ kind })}`, "--set", "max_turns_without_progress=100000");
  for (const name of TEAMMATES) await team.cli("spawn", name, "--cli", "kind");
}

/** Starts a turn, and resolves to the supervisor that its teammate notes as its parent. */
async function supervisorAtWork(team: Crewline) {
  const note = join(team.home, "supervisor.pid");
  rmSync(note, { force: true });
  await team.cli("send", TEAMMATES.join(), "Carry on.");
  for (let tries = 0; tries < 500 && !existsSync(note); tries++) await sleep(10);
  // An orphan's parent is some other process, which must be left alone.
  const pid = existsSync(note) ? readFileSync(note, "utf8").trim() : "";
  const { stdout } = spawnSync("ps", ["-ww", "-o", "command=", "-p", pid], { encoding: "utf8" });
  return stdout.includes(`${team.launcher} supervise`) ? Number(pid) : undefined;
}

/** Kills teammates, and kills and pauses their supervisor, while `isOn`. Returns what it did to the supervisor. */
export async function harassTeammates(team: Crewline, dice: Dice, isOn: () => boolean) {
  const [done, doom] = [{ kills: 0, pauses: 0 }, join(team.home, "doom")];
  let lastKilled: number | undefined;
  while (isOn()) {
    const fault = dice.weighted({ teammate: 1, kill: 2, pause: 1 });
    const found = await supervisorAtWork(team);
    // One that was killed can take a while to go. Any other that has gone by the signal fails the round.
    const supervisor = found === lastKilled ? undefined : found;
    await sleep(dice.below(300));
    if (fault === "teammate") {
      writeFileSync(doom, "");
    } else if (supervisor && fault === "kill") {
      process.kill(supervisor, "SIGKILL");
      lastKilled = supervisor;
      done.kills++;
    } else if (supervisor) {
      process.kill(supervisor, "SIGSTOP");
      await sleep(dice.below(500));
      process.kill(supervisor, "SIGCONT");
      done.pauses++;
    }
    await sleep(dice.below(1_500));
  }
  rmSync(doom, { force: true });
  return done;
}

/** Has the lead ask each teammate once more, which also resumes one whose turn failed, and waits for the answer. */
export async function settleTeammates(team: Crewline, lead: Member) {
  async function isAnswered(to: string, attempt: number) {
    const sent = await lead.call({ tool: "send_message", args: { to, content: `Last call ${attempt} for ${to}` } });
    const receipt = `read ${/msg-\d+/.exec(sent.text)};`;
    let { text } = sent;
    while (!text.includes(receipt) && !text.startsWith("Nothing new")) {
      ({ text } = await lead.call({ tool: "wait_for_change", args: { timeout_s: 10 } }));
    }
    return text.includes(receipt);
  }
  for (const name of TEAMMATES) {
    let attempt = 0;
    while (attempt < 6 && !(await isAnswered(name, attempt))) attempt++;
    // The checker fails such a round. This is the only chance to see why.
    if (attempt === 6)
      for (const args of [["members"], ["logs", "crewline"], ["logs", name]])
        console.error(await team.cli(...args).catch(String));
  }
}
