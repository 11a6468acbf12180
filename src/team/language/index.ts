import type { Settings } from "../settings.ts";
import { en } from "./en.ts";

export type Catalogue = typeof en;

export function catalogueFor(_language: Settings["language"]): Catalogue {
  return en;
}
