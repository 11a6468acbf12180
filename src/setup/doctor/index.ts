import { loadVendors } from "../../agents/vendors/index.ts";
import type { Finding } from "./finding.ts";
import { checkJournal } from "./journal.ts";
import { checkRegistrations } from "./registrations.ts";
import { checkSandbox } from "./sandbox.ts";

const MIN_NODE = 20;

const UNREGISTERED: Finding = {
  check: "Coding CLIs",
  status: "warn",
  detail: "None has Crewline registered",
  fix: "Run `crewline install claude`, `codex` or `gemini`.",
};

function checkNode(): Finding {
  const detail = `${process.version} at ${process.execPath}`;
  if (Number.parseInt(process.versions.node, 10) >= MIN_NODE) return { check: "Node", status: "ok", detail };
  return { check: "Node", status: "fail", detail, fix: `Install Node ${MIN_NODE} or later, then reinstall Crewline.` };
}

/** Checks everything between a coding CLI and the journal. It adds no event and creates no file. */
export async function diagnose(team: string | undefined): Promise<Finding[]> {
  const journal = await checkJournal(team);
  const sandbox = journal.at(-1)?.status === "fail" ? [] : [await checkSandbox(team)];
  const vendors = await loadVendors();
  const registrations = (
    await Promise.all([...vendors.keys()].map((name) => checkRegistrations(vendors, name)))
  ).flat();
  return [checkNode(), ...journal, ...sandbox, ...(registrations.length > 0 ? registrations : [UNREGISTERED])];
}

export function findingsText(findings: readonly Finding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const row = (status: string, check: string, text: string): string =>
    `${status.padEnd(6)}${check.padEnd(width + 2)}${text}`;
  return findings
    .flatMap(({ check, status, detail, fix }) => [row(status, check, detail), ...(fix ? [row("", "", fix)] : [])])
    .join("\n");
}
