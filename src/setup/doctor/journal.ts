import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { packageRoot } from "../../installation.ts";
import { backendOf } from "../../journal/backend.ts";
import { checkPages, checkSqlite, refuseSharedFileSystem, replayAll } from "../../journal/checks.ts";
import { readDescriptor } from "../../journal/descriptor.ts";
import { locateJournal } from "../../journal/location.ts";
import { JOIN_VARIABLE } from "../../journal/variables.ts";
import { seatsOfShell } from "../../tools/agent-shell.ts";
import { openUnseated, PERSON } from "../../tools/session.ts";
import { nearestExisting } from "../files.ts";
import { examine, type Finding, type Verdict } from "./finding.ts";

const fileOf = (journal: string): string | undefined => backendOf(journal).files[0];

function checkFileSystem(journal: string | undefined): Verdict {
  if (!journal) return "Not used by a PostgreSQL journal";
  const folder = nearestExisting(dirname(journal));
  if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
  refuseSharedFileSystem(folder);
  accessSync(folder, constants.W_OK);
  const isShared = process.platform !== "win32" && existsSync(journal) && (statSync(journal).mode & 0o077) !== 0;
  if (isShared) return { status: "warn", detail: `Other users can open ${journal}`, fix: "Run chmod 600 on it." };
  return `${folder} is local and writable`;
}

async function checkEvents(journal: string, teamName: string | undefined): Promise<string> {
  const file = fileOf(journal);
  if (file && existsSync(file)) checkPages(file);
  const { team, identity } = await openUnseated({ team: teamName });
  try {
    const events = await replayAll(team);
    const content = events === 0 ? "has no events yet" : `replays all ${events} events`;
    const you = identity === PERSON && seatsOfShell().length > 0 ? "in a coding CLI's shell" : identity.name;
    return `Team ${team.name} in ${team.backend.address} ${content}; you are ${you}`;
  } finally {
    await team.close();
  }
}

function journalInUse(): string {
  const { [JOIN_VARIABLE]: descriptor, CREWLINE_JOURNAL: named } = process.env;
  return locateJournal(descriptor === undefined ? named : readDescriptor(descriptor).journal, process.cwd());
}

/** Each step needs the one before it, so the first failure ends the list. */
export async function checkJournal(team: string | undefined): Promise<Finding[]> {
  const steps: [check: string, fix: string, look: () => Verdict | Promise<Verdict>][] = [
    [
      "SQLite",
      `Run \`npm rebuild better-sqlite3\` in ${packageRoot()} with this Node.`,
      () => `${checkSqlite()}, through better-sqlite3`,
    ],
    [
      "File system",
      "Make it writable, or set CREWLINE_JOURNAL to a path that is.",
      () => checkFileSystem(fileOf(journalInUse())),
    ],
    ["Journal", "Restore a backup, or move the file away to start anew.", () => checkEvents(journalInUse(), team)],
  ];
  const findings: Finding[] = [];
  for (const step of steps) {
    if (findings.at(-1)?.status !== "fail") findings.push(await examine(...step));
  }
  return findings;
}
