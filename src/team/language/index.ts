import type { Settings } from "../settings.ts";
import { type Catalogue, en } from "./en.ts";
import { zh } from "./zh/index.ts";

export type { Catalogue };

const CATALOGUES: Record<Settings["language"], Catalogue> = { en, zh };

export function catalogueFor(language: Settings["language"]): Catalogue {
  return CATALOGUES[language];
}
