import { loadVendors } from "../agents/vendors/index.ts";
import { Refusal } from "../team/refusal.ts";
import { unique } from "../team/text.ts";
import { layoutOf, type Place } from "./clients.ts";
import { applyChanges, type Change } from "./files.ts";
import { planInstall, planUninstall } from "./install.ts";
import type { Goal } from "./skills.ts";

interface FileReport {
  path: string;
  action: "create" | "update" | "delete" | "keep";
  details: readonly string[];
}

/** Settings hold credentials, so a report names only Crewline's own keys and never shows a file's text. */
export interface Report {
  goal: Goal;
  scope: "user" | "project";
  dry_run: boolean;
  clients: { name: string; files: FileReport[] }[];
}

function fileReport({ path, before, after, details }: Change): FileReport[] {
  if (before === after) return details.length > 0 ? [{ path, action: "keep", details }] : [];
  return [{ path, action: before === undefined ? "create" : after === undefined ? "delete" : "update", details }];
}

/** Plans for every CLI first, so that one broken file leaves all of them as they were. */
export async function setUp(goal: Goal, clients: readonly string[], place: Place, isDryRun = false): Promise<Report> {
  const vendors = await loadVendors();
  const plans = unique(clients).map((client) => {
    const layout = layoutOf(vendors, client, place);
    if (!layout) {
      if (place.project && layoutOf(vendors, client, { env: place.env })) {
        throw new Refusal("INVALID_ARGUMENT", `${client} takes no servers from a project.`, "Leave --project out.");
      }
      if (layoutOf(vendors, client, { ...place, project: process.cwd() })) {
        throw new Refusal(
          "INVALID_ARGUMENT",
          `${client} serves one project at a time.`,
          "Run it there with --project.",
        );
      }
      const nextStep = "If it takes MCP servers, add `crewline mcp` to its settings by hand.";
      throw new Refusal("INVALID_ARGUMENT", `Crewline does not edit the settings of ${client}.`, nextStep);
    }
    return { layout, changes: goal === "installed" ? planInstall(layout) : planUninstall(layout) };
  });
  if (!isDryRun)
    applyChanges(
      plans.flatMap(({ changes }) => changes),
      plans.map(({ layout }) => layout.root),
    );
  return {
    goal,
    scope: place.project ? "project" : "user",
    dry_run: isDryRun,
    clients: plans.map(({ layout, changes }) => ({ name: layout.title, files: changes.flatMap(fileReport) })),
  };
}

function closingWords({ goal, scope, dry_run }: Report): string {
  if (dry_run) return "This was a dry run. Nothing was changed.";
  if (goal === "removed") return "Journals were left where they are.";
  const trust = scope === "project" ? " and trust this folder when it asks" : "";
  return `Restart the CLI${trust}, then ask it to start a Crewline team. \`crewline doctor\` checks the set-up.`;
}

export function reportText(report: Report): string {
  const untouched = report.goal === "installed" ? "already set up" : `nothing in the ${report.scope}'s settings`;
  const sections = report.clients.map(({ name, files }) => {
    if (files.length === 0) return `${name}: ${untouched}`;
    const lines = files.flatMap(({ path, action, details }) => [
      `  ${action} ${path}`,
      ...details.map((line) => `    ${line}`),
    ]);
    return [`${name}:`, ...lines].join("\n");
  });
  return [...sections, closingWords(report)].join("\n\n");
}
