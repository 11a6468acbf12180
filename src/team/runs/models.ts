import { Refusal } from "../refusal.ts";
import type { TeamState } from "../state.ts";
import { didYouMean, listOf, quote } from "../text.ts";
import { launchedMembers, type ModelChoice } from "./state.ts";

type PoolEntry = TeamState["settings"]["model_pool"]["models"][number];

function candidates(state: TeamState, cli: string, asked: string | undefined): PoolEntry[] {
  const { strategy, models } = state.settings.model_pool;
  const entries = models.filter((entry) => entry.cli === cli);
  const named = entries.filter(({ model }) => model === asked);
  if (named.length > 0) return named;
  if (strategy === "router") return entries.slice(0, 1).map((entry) => ({ ...entry, model: asked ?? entry.model }));
  return strategy === "round_robin" && asked === undefined ? entries : [];
}

/** Taking the entry that the fewest teammates use goes round the pool with no counter to keep. */
function leastUsed(state: TeamState, entries: PoolEntry[]): PoolEntry | undefined {
  const runs = launchedMembers(state).map(({ run }) => run);
  const users = ({ cli, model, base_url, api_key_env }: PoolEntry): number =>
    runs.filter(
      (run) =>
        run.cli === cli &&
        run.model === model &&
        run.endpoint?.base_url === base_url &&
        run.endpoint?.api_key_env === api_key_env,
    ).length;
  return entries.toSorted((a, b) => users(a) - users(b))[0];
}

/** The model and endpoint for a teammate or worker of this kind: from the pool, the kind's list, or as asked. */
export function chooseModel(state: TeamState, cli: string, { model: asked, effort }: ModelChoice): ModelChoice {
  const entry = leastUsed(state, candidates(state, cli, asked));
  if (entry) {
    const { model, base_url, api_key_env } = entry;
    return { model, effort, endpoint: base_url || api_key_env ? { base_url, api_key_env } : undefined };
  }
  const allowed = state.settings.clis[cli]?.models ?? [];
  if (asked === undefined || allowed.length === 0 || allowed.includes(asked)) {
    return { model: asked ?? allowed[0], effort };
  }
  const nextStep = `${didYouMean(asked, allowed)}Use: ${listOf(allowed)}.`;
  throw new Refusal("INVALID_ARGUMENT", `${cli} has no model ${quote(asked)}.`, nextStep);
}
