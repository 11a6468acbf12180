import { setTimeout as sleep } from "node:timers/promises";
import { drawn, enter, launch, type Page, showView, withBoard } from "../products/board.ts";
import type { Crewline } from "../products/crewline.ts";
import { EMPTY, seed } from "../products/seed.ts";
import { interleave, median, type Probe, percentile, time } from "../sampling.ts";
import type { Bench, Row } from "../section.ts";

type Samples = Partial<Record<"first" | "change" | "search" | "graph" | "firstReplay" | "replay", number[]>>;

async function inUse(page: Page, team: Crewline, events: number, { samples }: Bench): Promise<Samples> {
  const lead = await team.join("lead");
  let round = 0;
  const change: Probe = async () => {
    const title = `Edit ${++round}.`;
    const seen = drawn(page, ".card .title", title);
    // A pause of random length meets the screen at every point of its refresh.
    await sleep(50 + Math.random() * 20);
    return time(() => Promise.all([seen, lead.server.call("update_task", { task_id: "task-1", title })]));
  };
  const replay: Probe = () =>
    time(async () => {
      const seq = Math.ceil(events * (1 - Math.random() / 2));
      await enter(page, "[type=range]", String(seq));
      await drawn(page, ".position", `Event ${seq.toLocaleString("en")} `);
    });
  // The only match is the journal's first event, so each search reads all of it.
  const search: Probe = async () => {
    await showView(page, "tasks", ".column");
    await showView(page, "events", ".event");
    return time(async () => {
      await enter(page, "[type=search]", "team.configured");
      await drawn(page, ".event", "team.configured");
    });
  };
  const graph: Probe = async () => {
    await showView(page, "tasks", ".column");
    return time(() => showView(page, "graph", ".node"));
  };
  const live = {
    ...(await interleave(samples(100), { change })),
    ...(await interleave(samples(10), { search, graph })),
  };
  await showView(page, "tasks", ".column");
  return { ...live, firstReplay: [await replay()], ...(await interleave(samples(20), { replay })) };
}

/** The page in Chromium, on a team of 100,000 events and 2,560 tasks. Without the extras nothing is measured. */
export default async function board(bench: Bench): Promise<Row[]> {
  const { sandbox, quick, samples } = bench;
  const [pastEvents, tasks] = quick ? [5_000, 256] : [100_000, 2_560];
  const browser = await launch(sandbox.folder());

  async function measure(open: number): Promise<Samples> {
    if (!browser) return {};
    const shape = { ...EMPTY, members: 16, pastEvents, tasks: open, prerequisites: 3, finishedTasks: tasks - open };
    const { team } = await seed(sandbox, shape);
    const first: Probe = () => withBoard(browser, team, async (_page, ms) => ms);
    const starts = await interleave(samples(10), { first });
    return { ...starts, ...(await withBoard(browser, team, (page) => inUse(page, team, pastEvents, bench))) };
  }

  function rows(name: string, { first = [], change = [], search = [], graph = [], ...replays }: Samples): Row[] {
    const row = (what: string, value: number, atMost?: number): Row => ({
      measure: `Board, ${name}: ${what}`,
      value,
      unit: "ms",
      atMost,
    });
    return [
      row("command to first view", median(first), 1_000),
      row("call to change on screen, p50", median(change), 100),
      row("call to change on screen, p95", percentile(change, 95), 100),
      row("search of every event", median(search)),
      row("graph", median(graph)),
      row("first replay", median(replays.firstReplay ?? [])),
      row("later replays", median(replays.replay ?? [])),
    ];
  }

  try {
    return [...rows("all tasks open", await measure(tasks)), ...rows("most tasks done", await measure(100))];
  } finally {
    await browser?.close();
  }
}
