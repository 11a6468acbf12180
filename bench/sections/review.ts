import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { appendLog } from "../../src/agents/logs.ts";
import { type Browser, drawn, launch, type Page, withBoard } from "../products/board.ts";
import { Crewline } from "../products/crewline.ts";
import { TITLE } from "../products/product.ts";
import { interleave, median, type Probe, time } from "../sampling.ts";
import { run } from "../sandbox.ts";
import type { Bench, Row } from "../section.ts";
import { MESSAGE } from "../workloads.ts";

const AGENT = join(import.meta.dirname, "../../test/teammates/acp-agent.mjs");
const [FILES, LINES_REPLACED, STEPS] = [25, 100, 10_000];

/** Between two versions, every line differs in one word. */
function writeSources(folder: string, version: string): void {
  for (let file = 0; file < FILES; file++) {
    const line = (n: number): string => `export const value${n} = compute(${file}, ${n}, "${version}");\n`;
    writeFileSync(join(folder, `file-${file}.ts`), Array.from({ length: LINES_REPLACED }, (_, n) => line(n)).join(""));
  }
}

/** A launched teammate hands in a change for the person to review, and has a long log. */
async function handIn({ sandbox }: Bench, team: Crewline): Promise<void> {
  const project = sandbox.folder();
  const cli = (args: string[], as?: string): Promise<string> => run({ ...team.command(args, as), cwd: project });
  const clis = { agent: { driver: "acp", command: process.execPath, args: [AGENT], env: { TRANSCRIPTS: team.home } } };
  writeSources(project, "old");
  const begin = "git init -q && git add . && git -c user.name=B -c user.email=b@localhost commit -qm Begin";
  await run({ ...team.command([]), cwd: project, argv: ["sh", "-c", begin] });
  await cli(["init", "--set", `clis=${JSON.stringify(clis)}`]);
  const { cwd } = JSON.parse(await cli(["spawn", "alice", "--cli=agent", "--isolation=worktree", "--json"]));
  const [opened = ""] = readFileSync(join(team.home, "alice.jsonl"), "utf8").split("\n");
  const alice: string = JSON.parse(opened).env.CREWLINE_TEAM_JOIN;
  await (await team.join("lead")).server.call("create_task", { tasks: [{ title: TITLE, reviewers: ["user"] }] });
  await cli(["task", "claim", "task-1"], alice);
  writeSources(cwd, "new");
  await cli(["task", "complete"], alice);
  const log = join(`${team.journal}-logs`, team.name, "alice.log");
  for (let step = 1; step <= STEPS; step++) {
    appendLog(log, "runs", `$ npm test -- step-${step}`);
    appendLog(log, "gets", MESSAGE);
  }
}

/** Times from a change of address until `text` is drawn. */
function opening(page: Page, route: string, selector: string, text: string): Probe {
  const goTo = (more: string): Promise<unknown> =>
    page.evaluate((rest) => location.replace(location.hash.replace(/&.*|$/, rest)), more);
  return async () => {
    const ms = await time(() => goTo(route).then(() => drawn(page, selector, text)));
    await goTo("");
    await drawn(page, "body:not(:has(dialog))");
    return ms;
  };
}

async function measure(bench: Bench, browser: Browser): Promise<Partial<Record<"diff" | "transcript", number[]>>> {
  const team = new Crewline(bench.sandbox);
  try {
    await handIn(bench, team);
    return await withBoard(browser, team, (page) =>
      interleave(bench.samples(10), {
        diff: opening(page, "&review=task-1", ".file:last-child .line:last-child", `value${LINES_REPLACED - 1}`),
        transcript: opening(page, "&member=alice", ".transcript li", `step-${STEPS}`),
      }),
    );
  } finally {
    await team.cli("stop");
  }
}

/** Opening a long diff and a long transcript in Chromium. Without the extras nothing is measured. */
export default async function review(bench: Bench): Promise<Row[]> {
  const browser = await launch(bench.sandbox.folder());
  const { diff = [], transcript = [] } = browser ? await measure(bench, browser).finally(() => browser.close()) : {};
  return [
    { measure: "Board: open a diff of 5,000 lines", value: median(diff), unit: "ms", atMost: 1_000 },
    { measure: "Board: open a transcript of 10,000 steps", value: median(transcript), unit: "ms", atMost: 1_000 },
  ];
}
