import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createJiti } from "jiti";
import { packageRoot } from "../installation.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import type { Workflow } from "./api.ts";

/** Our own copies of what a workflow may import, for one whose project lacks them or that lies in no project. */
function aliasesFor(file: string): Record<string, string> {
  const aliases = { crewline: join(packageRoot(), "dist", "index.js") };
  try {
    createRequire(file).resolve("zod");
    return aliases;
  } catch {
    return { ...aliases, zod: dirname(createRequire(import.meta.url).resolve("zod/package.json")) };
  }
}

/** Loads a JavaScript or TypeScript module's default export. */
export async function loadWorkflow(file: string): Promise<Workflow> {
  // The default cache is in the shared temporary folder, where another user could plant code.
  const jiti = createJiti(file, {
    alias: aliasesFor(file),
    fsCache: join(packageRoot(), "dist", "cache", "workflows"),
  });
  const exported = await jiti.import(file, { default: true }).catch((error: unknown) => {
    throw new Refusal("INVALID_WORKFLOW", `Cannot load ${file}: ${messageOf(error).trim()}`, "Correct the file.");
  });
  if (typeof exported === "function") return exported as Workflow;
  const cause = `${file} does not export a function as its default.`;
  throw new Refusal("INVALID_WORKFLOW", cause, "Write: export default async function ({ agent }) { … }");
}
