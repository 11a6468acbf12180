import { realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { checkAgent } from "../../agents/agent.ts";
import { checkKind, kindAmong } from "../../agents/kinds.ts";
import { checkRemoteAgent } from "../../agents/ssh/near-end.ts";
import { loadVendors } from "../../agents/vendors/index.ts";
import { unconfinedNotice } from "../../process/sandbox/index.ts";
import { ensureSupervisor } from "../../supervisor/on-demand.ts";
import type { Draft } from "../../team/draft.ts";
import { concerning, messageOf, Refusal } from "../../team/refusal.ts";
import type { Member } from "../../team/roster/state.ts";
import type { Spawn } from "../../team/runs/orders.ts";
import type { Launched } from "../../team/runs/state.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../team/settings.ts";
import type { Session } from "../../tools/session.ts";
import { awaitSpawn, planSpawn } from "../../tools/spawn-teammate.ts";
import { planWorkers } from "../../tools/workers.ts";
import { openCheckout } from "../../worktrees/checkout.ts";
import { headOf } from "../../worktrees/git.ts";
import { type Changes, declareTeam } from "./declare.ts";
import type { TeamFile } from "./schema.ts";

export interface Start {
  name: string;
  cli: string;
  cwd: string;
  /** Why it did not come up. */
  error?: string;
}

export interface UpResult extends Omit<Changes, "spawned"> {
  dry_run: boolean;
  spawned: Start[];
  /** Settings that are not at their default, and that the file does not name. */
  other_settings: string[];
  warning?: string;
}

/** `concerning`, for a check that is asynchronous. */
function checkAt<T>(path: PropertyKey[], check: Promise<T>): Promise<T> {
  return check.catch((error) => Promise.reject(error instanceof Refusal ? error.within(path) : error));
}

/** Runs a rule on the team as it is, and stores nothing. */
async function dryRun<T>(session: Session, rule: (draft: Draft, me: Member) => T): Promise<T> {
  const rollBack = new Error("A dry run stores nothing");
  let result: { value: T } | undefined;
  await session
    .write((draft, me) => {
      result = { value: rule(draft, me) };
      throw rollBack;
    })
    .catch((error) => error === rollBack || Promise.reject(error));
  if (!result) throw rollBack;
  return result.value;
}

/** A misspelt kind that no member uses would otherwise go unnoticed, and its part of the pool unused. */
async function checkKinds(settings: Settings, { tasks }: TeamFile): Promise<void> {
  const vendors = await loadVendors();
  for (const name of Object.keys(settings.clis)) concerning(["clis", name], () => checkKind(vendors, settings, name));
  for (const [index, { cli }] of tasks.entries()) {
    if (cli) concerning(["tasks", index, "cli"], () => kindAmong(vendors, settings, cli));
  }
  for (const [index, { cli }] of settings.model_pool.models.entries()) {
    concerning(["model_pool", "models", index, "cli"], () => kindAmong(vendors, settings, cli));
  }
}

async function checkStart(settings: Settings, { run }: Launched): Promise<void> {
  if (run.isolation) await headOf((await openCheckout(run.project)).root);
  const placement = { settings, cli: run.cli, endpoint: run.endpoint };
  await (run.ssh ? checkRemoteAgent(run.ssh, placement) : checkAgent({ ...placement, cwd: run.cwd }));
}

function startOf({ name, run: { cli, cwd, ssh } }: Launched): Start {
  return { name, cli, cwd: ssh ? `${ssh.host}:${ssh.cwd}` : cwd };
}

/** Checks all that can be checked, stores the file's team in one transaction, and waits for its new members. */
export async function up(session: Session, file: TeamFile, isDryRun: boolean): Promise<UpResult> {
  const settings: Settings = { ...(await session.read(({ state }) => state.settings)), ...file.settings };
  await checkKinds(settings, file);
  const spawns: Spawn[] = [];
  for (const [index, member] of file.members.entries()) {
    spawns.push(await checkAt(["members", index, "cli"], planSpawn(settings, session.cwd, member)));
  }
  const workers = await checkAt(["settings", "workers"], planWorkers(session, file.settings));
  const declaration = { ...file, members: spawns, workers, folder: realpathSync(session.cwd) };
  const rule = (draft: Draft, me: Member): Changes => declareTeam(draft, me, declaration);

  const planned = await dryRun(session, rule);
  for (const member of planned.spawned) {
    const index = file.members.findIndex(({ name }) => name === member.name);
    await checkAt(["members", index], checkStart(settings, member));
  }
  const defaults: Record<string, unknown> = DEFAULT_SETTINGS;
  const other_settings = Object.entries(settings).flatMap(([name, value]) =>
    name in file.settings || name === "trusted_folders" || isDeepStrictEqual(value, defaults[name]) ? [] : name,
  );
  const warning = await unconfinedNotice(settings, planned.settings);
  if (isDryRun) return { ...planned, spawned: planned.spawned.map(startOf), other_settings, warning, dry_run: true };

  const changes = await session.write(rule);
  await ensureSupervisor(session.team);
  const starts = changes.spawned.map((member) =>
    awaitSpawn(session, member).then(startOf, (error) => ({ ...startOf(member), error: messageOf(error) })),
  );
  return { ...changes, spawned: await Promise.all(starts), other_settings, warning, dry_run: false };
}
