// Changes that are handed in at about the same time form a train: each is checked on top of the one ahead, all at once.
// They then land in that order with no second check. This only saves time; the queue still decides what lands.

import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FileLocks } from "../../system/file-locks.ts";
import { landingQueue, tipOf } from "../../team/landing/lookup.ts";
import type { Checkout } from "../checkout.ts";
import { withLock } from "../checkout.ts";
import { cherryPick, type Delta } from "../commits.ts";
import { checkAborted, checkCommit, type Failure } from "./check.ts";
import { runQueueIfUnattended } from "./queue.ts";
import { currentBranch, type Site } from "./site.ts";

const POLL_MS = 20;

/** A change, on top of the commit that it was checked on. */
export interface Checked extends Delta {
  failed?: Failure;
}

/** A change in the train. Its hand-in holds the lock until the change is refused or in the queue. */
interface Car {
  lock: string;
  commit: string;
}

export function trainFolder({ commonDirectory }: Checkout, team: string): string {
  return join(commonDirectory, "crewline", "train", team);
}

/** One hand-in's place in the train. */
export class Train {
  readonly #site: Site;
  readonly #locks: FileLocks;
  /** Names the newest car. */
  readonly #lastFile: string;

  constructor(site: Site) {
    const folder = trainFolder(site.project, site.team.name);
    this.#site = site;
    this.#locks = new FileLocks(folder);
    this.#lastFile = join(folder, "last");
  }

  /** Resolves to undefined if the change clashes with those ahead or they did not land. It must then be made anew. */
  async check(change: Delta): Promise<Checked | undefined> {
    const { ahead, own } = await withLock(this.#site.project, `train.${this.#site.team.name}`, () =>
      this.#join(change),
    );
    const checked = own ? await this.#checkBehind(ahead, own) : undefined;
    if (!own && ahead) await this.#lands(ahead);
    if (!checked || checked.failed) this.leave();
    return checked;
  }

  /** Call once the change is in the queue, or will not get there. */
  leave(): void {
    this.#locks.close();
  }

  async #join(change: Delta): Promise<{ ahead?: Car; own?: Delta }> {
    const [lock, last] = existsSync(this.#lastFile) ? readFileSync(this.#lastFile, "utf8").split(" ") : [];
    const car = lock && last ? { lock, commit: last } : undefined;
    const ahead = car && ((await this.#isChecking(car)) || (await this.#isQueued(car))) ? car : undefined;
    const base = ahead?.commit ?? tipOf(await currentBranch(this.#site));
    const result = await cherryPick(this.#site.project.root, change, base);
    if ("conflicts" in result || result.commit === base) return { ahead };
    const own = randomUUID();
    await this.#locks.take(own, { isTemporary: true });
    writeFileSync(this.#lastFile, `${own} ${result.commit}`);
    return { ahead, own: { base, commit: result.commit } };
  }

  /** Neither a pass nor a failure counts until the change ahead has landed. If it does not, the check is ended early. */
  async #checkBehind(ahead: Car | undefined, own: Delta): Promise<Checked | undefined> {
    const site = this.#site;
    const giveUp = new AbortController();
    const signal = site.signal ? AbortSignal.any([site.signal, giveUp.signal]) : giveUp.signal;
    const checking = checkCommit({ ...site, signal }, own);
    const ended = checking.catch(() => {});
    try {
      return !ahead || (await this.#lands(ahead)) ? { ...own, failed: await checking } : undefined;
    } finally {
      giveUp.abort();
      await ended;
    }
  }

  /** Waits for a change's fate, and tells whether it landed as the very commit that was checked. */
  async #lands(car: Car): Promise<boolean> {
    const { team, signal } = this.#site;
    while (!signal?.aborted && (await this.#isChecking(car))) await sleep(POLL_MS);
    await team.until(async () => {
      if (!(await this.#isQueued(car))) return true;
      await runQueueIfUnattended(team, await currentBranch(this.#site), signal);
      return undefined;
    }, signal);
    if (signal?.aborted) throw checkAborted();
    const { base, undelivered } = await currentBranch(this.#site);
    return base === car.commit || undelivered.some(({ commit }) => commit === car.commit);
  }

  async #isChecking({ lock }: Car): Promise<boolean> {
    return (await this.#locks.held([lock])).size > 0;
  }

  #isQueued(car: Car): Promise<boolean> {
    return this.#site.team.read(({ state }) => landingQueue(state).some(({ commit }) => commit === car.commit));
  }
}
