import { once } from "node:events";
import { spawn } from "cross-spawn";
import { interactiveProgram, requireInteractive } from "../agents/interactive.ts";
import { newToken } from "../journal/descriptor.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import type { Program } from "../process/launcher.ts";
import { endProcessTree, newProcessTree, type ProcessTree, TREE_VARIABLE } from "../process/tree.ts";
import type { Draft } from "../team/draft.ts";
import { Refusal } from "../team/refusal.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import { type Member, SYSTEM } from "../team/roster/state.ts";
import { attach, attachLock } from "../team/runs/attach.ts";
import { launchedMember } from "../team/runs/orders.ts";
import type { Launched } from "../team/runs/state.ts";
import { isReadOnly } from "../team/runs/status.ts";
import { takeBack } from "./detach.ts";
import { isThisHost } from "./home.ts";
import { serverOf, workplaceOf } from "./member-agent.ts";
import { ensureSettled, ensureSupervisor, supervisedUntil } from "./on-demand.ts";

const EXIT_GRACE_MS = 2_000;

/** The caller's access to the team. */
interface Caller {
  team: TeamJournal;
  identity: { name: string };
  write<T>(decide: (draft: Draft, me: Member) => T): Promise<T>;
}

async function attachable(team: TeamJournal, name: string): Promise<Launched> {
  await ensureSettled(team);
  const { member, settings } = await team.read(({ state }) => ({
    member: launchedMember(state, name),
    settings: state.settings,
  }));
  const { ssh, host, cli } = member.run;
  if (ssh || !isThisHost(team, member.run)) {
    const nextStep = ssh ? "Talk to it with `crewline send`." : "Attach to it there.";
    throw new Refusal("INVALID_TARGET", `${member.name} runs on ${ssh?.host ?? host}.`, nextStep);
  }
  await requireInteractive(settings, cli);
  return member;
}

/** Gives the member a new token, and works out the command that opens its conversation with it. */
async function programFor(caller: Caller, name: string): Promise<Program> {
  const { team } = caller;
  const { token, hash } = newToken(team.name, name);
  const { member, settings, readOnly } = await caller.write((draft) => {
    draft.emit({ type: "member.granted", member: name, token_hash: hash });
    const member = launchedMember(draft.state, name);
    return { member, settings: draft.state.settings, readOnly: isReadOnly(draft.state, member) };
  });
  const { cli, model, effort, endpoint, conversation: resume } = member.run;
  return interactiveProgram({
    ...{ settings, cli, model, effort, endpoint, resume, readOnly },
    ...(await workplaceOf(team, member)),
    server: await serverOf(team, member, token, settings.check_timeout_s),
    protectedRoots: team.backend.files,
  });
}

/** Resolves when an operator shuts the member down or stops the team, or when `signal` fires. */
async function untilOrderedOut(team: TeamJournal, name: string, after: number, signal: AbortSignal): Promise<void> {
  for await (const events of team.events(after, { follow: true, signal })) {
    for (const event of events) {
      if (event.type === "team.stopped" && event.actor !== SYSTEM) return;
      if (event.type === "run.ordered" && event.member === name && event.order !== "interrupt") return;
    }
  }
}

async function runInTerminal({ command, args, cwd, env }: Program, tree: ProcessTree, end: Promise<void>) {
  const child = spawn(command, args, { cwd, env: { ...env, [TREE_VARIABLE]: tree.mark }, stdio: "inherit" });
  try {
    await Promise.race([once(child, "exit"), end]);
  } finally {
    const isRunning = child.exitCode === null && child.signalCode === null;
    await endProcessTree(tree, EXIT_GRACE_MS, isRunning ? child.pid : undefined);
  }
}

/** Opens a member's conversation in this terminal. Resolves once it is closed and the supervisor may have it back. */
export async function attachTo(caller: Caller, typed: string, signal: AbortSignal): Promise<string> {
  const { team } = caller;
  requirePerson(caller.identity, "attach to a teammate");
  const { name } = await attachable(team, typed);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Refusal("INVALID_ARGUMENT", "attach needs a terminal.", "Run it in one, or use `crewline send`.");
  }
  const lock = await team.store.tryLock(attachLock(name));
  if (!lock) throw new Refusal("INVALID_TARGET", `${name} is open in another terminal.`, "Close it there first.");
  const [tree, closed] = [newProcessTree(), new AbortController()];
  try {
    const seq = await caller.write((draft, me) => attach(draft, me, name, tree));
    const watching = AbortSignal.any([signal, closed.signal, lock.lost ?? []].flat());
    const end = untilOrderedOut(team, name, seq, watching);
    const isFree = await Promise.race([
      supervisedUntil(team, (state) => (state.members.get(name)?.run?.tree ? undefined : true), watching),
      end,
    ]);
    if (isFree) await runInTerminal(await programFor(caller, name), tree, end);
    return name;
  } finally {
    closed.abort();
    await takeBack(team, name, tree.mark).finally(() => lock.release());
    await ensureSupervisor(team);
  }
}
