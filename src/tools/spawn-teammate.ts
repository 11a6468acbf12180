import { hostname } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import type { Caller } from "../agents/fork.ts";
import type { Kind } from "../agents/kinds.ts";
import { remoteOf } from "../agents/ssh/remote.ts";
import { supervisedUntil } from "../supervisor/on-demand.ts";
import { LIMITS } from "../team/limits.ts";
import { parse, text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { requestRun, type Spawn } from "../team/runs/orders.ts";
import { isLaunched, type Launch, type Launched } from "../team/runs/state.ts";
import { type RunView, runView } from "../team/runs/status.ts";
import type { Settings } from "../team/settings.ts";
import type { TeamState } from "../team/state.ts";
import { excerpt } from "../team/text.ts";
import type { Session } from "./session.ts";
import { defineTool } from "./tool.ts";

/** Longer than a driver waits for its CLI, so that the caller hears the real cause. */
const SPAWN_PATIENCE_MS = 150_000;

/** These reach a command line, where nothing may pass for an option. */
export const modelName = text(200).regex(/^[\w@][\w@.:/[\]+=, -]*$/, "it is not the name of a model");
export const effortName = text(20).regex(/^[a-z]+$/, "use a word such as low, medium or high");

const spawnInput = z.strictObject({
  name: text(LIMITS.name),
  cli: text(LIMITS.name),
  prompt: z.string().optional(),
  description: text(LIMITS.description).optional(),
  role: text(LIMITS.name).optional(),
  model: modelName.optional(),
  effort: effortName.optional(),
  isolation: z.enum(["worktree"]).optional(),
  context: z.enum(["fresh", "fork"]).optional(),
  plan_first: z.boolean().optional(),
});

type SpawnInput = z.output<typeof spawnInput>;

/** Fills in from the role's file what the caller has left open. */
async function withRole(
  { role: named, ...asked }: SpawnInput,
  cwd: string,
  { vendor }: Kind,
): Promise<Omit<SpawnInput, "role"> & Pick<Launch, "role">> {
  if (!named) return asked;
  const { findRole } = await import("../agents/roles.ts");
  const { description, model, effort, ...role } = await findRole(named, cwd, vendor);
  const choice = { model: asked.model ?? (model || undefined), effort: asked.effort ?? (effort || undefined) };
  parse(spawnInput.pick({ model: true, effort: true }), choice, {
    code: "INVALID_CONFIG",
    noun: "field",
    source: `the role ${role.name}`,
  });
  return { ...asked, ...choice, description: asked.description ?? excerpt(description || role.name), role };
}

/** Works out what the arguments mean on this machine, for `requestRun`. */
export async function planSpawn(settings: Settings, cwd: string, asked: SpawnInput, caller?: Caller): Promise<Spawn> {
  const { resolveKind, requireBudgetHolds, requireModelFits } = await import("../agents/kinds.ts");
  const kind = await resolveKind(settings, asked.cli);
  const { name, cli, prompt, description, plan_first, context, ...choices } = await withRole(asked, cwd, kind);
  await requireBudgetHolds(settings, cli);
  await requireModelFits(settings, cli, choices.model);
  if (plan_first && kind.vendor?.actsUnasked) {
    const cause = `${kind.vendor.title} cannot be kept read-only until its plan is approved.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Leave plan_first out, or use another CLI.");
  }
  if (choices.role?.isReadOnly && (kind.vendor?.actsUnasked || kind.driver === "command")) {
    const cause = `The role ${choices.role.name} is read-only, and ${cli} cannot be kept so.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Use another CLI.");
  }
  const ssh = remoteOf(cli, kind, { context, ...choices });
  const fork =
    context === "fork" ? await (await import("../agents/fork.ts")).conversationToFork(caller, kind.driver) : undefined;
  const place = { host: hostname(), cwd: ssh ? cwd : resolve(cwd, kind.cwd ?? "."), ssh };
  const launch = { cli, ...place, ...choices, fork, bridged: kind.tools ? undefined : true };
  return { name, launch, prompt: prompt?.trim() ? prompt : undefined, description, plan_first };
}

function outcomeOf(state: TeamState, { name, run: { id } }: Launched): Launched | Refusal | undefined {
  const member = state.members.get(name);
  if (!isLaunched(member) || member.run.id !== id) {
    return new Refusal("SPAWN_FAILED", `${name} was shut down while it started.`, "Spawn it again if you need it.");
  }
  if (member.run.hasStarted) return member;
  if (member.run.phase === "failed")
    return new Refusal("SPAWN_FAILED", `${name} did not start.`, member.run.error ?? "");
  if (!state.runtime.isStopped) return undefined;
  return new Refusal("SPAWN_FAILED", `The team was stopped while ${name} started.`, "The next work starts it.");
}

/** Resolves once the requested run is up with its tools connected, or refuses with the cause. */
export async function awaitSpawn({ team }: Session, requested: Launched): Promise<Launched> {
  const setUpSeconds = requested.run.isolation ? await team.peek(({ state }) => state.settings.setup_timeout_s) : 0;
  const patience = AbortSignal.timeout(SPAWN_PATIENCE_MS + Math.ceil(setUpSeconds * 1_000));
  const outcome = await supervisedUntil(team, (state) => outcomeOf(state, requested), patience);
  if (outcome && !(outcome instanceof Refusal)) return outcome;
  throw outcome ?? new Refusal("SPAWN_FAILED", `${requested.name} is not up yet.`, "See: crewline logs crewline");
}

export const spawnTeammate = defineTool({
  name: "spawn_teammate",
  description:
    "Launch a teammate. cli: claude, codex, gemini or a configured kind. It knows only prompt, unless context=fork " +
    "(same CLI as you). It claims ready tasks itself.",
  input: spawnInput,
  scope: "operator",
  effect: "acts",
  async run({ session, caller }, args): Promise<RunView & { name: string; login?: string }> {
    session.requireHost("launch a teammate");
    const spawn = await planSpawn(await session.read(({ state }) => state.settings), session.cwd, args, caller);
    const { name, run } = await awaitSpawn(session, await session.write((draft, me) => requestRun(draft, me, spawn)));
    return { name, ...runView(run, run.phase), login: run.login };
  },
  text: ({ name, cli, model, cwd, login }) =>
    `${name} is up: ${[cli, model].filter(Boolean).join(", ")}, in ${cwd}.${login ? ` It uses ${login}.` : ""}`,
});
