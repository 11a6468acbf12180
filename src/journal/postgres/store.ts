import { Refusal } from "../../team/refusal.ts";
import type { Store } from "../store.ts";

export async function openPostgresStore(_url: string, _team: string): Promise<Store> {
  throw new Refusal("INVALID_CONFIG", "This build has no PostgreSQL store.", "Give a file path.");
}
