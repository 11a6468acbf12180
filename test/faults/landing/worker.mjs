// What a teammate does in a round. Each step can be repeated, since its server or the teammate itself may be killed.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const withoutMarkers = (text) => text.replace(/^(<{7}|={7}|>{7}).*\n/gm, "");

/** Keeps both sides of each conflict, and makes the check pass. */
function mend() {
  for (const name of readdirSync("hot")) {
    const lines = withoutMarkers(read(`hot/${name}`))
      .split("\n")
      .filter(Boolean);
    writeFileSync(`hot/${name}`, `${[...new Set(lines)].join("\n")}\n`);
  }
  const version = `${withoutMarkers(read("version.txt")).split("\n")[0]}\n`;
  for (const path of ["version.txt", ...readdirSync("uses").map((name) => `uses/${name}`)])
    writeFileSync(path, version);
  for (const path of ["draft.txt", "late.txt"]) rmSync(path, { force: true });
}

/** The title says what to do: `write FILE`, and maybe `use`, `rename` or `draft`. */
function edit(id, title, isFirstTry) {
  const file = /write (\S+)/.exec(title)?.[1];
  if (file && !read(file).split("\n").includes(id)) writeFileSync(file, `${read(file)}${id}\n`);
  if (title.includes(" use")) writeFileSync(`uses/${id}`, "");
  if (title.includes(" rename")) {
    writeFileSync("version.txt", `after-${id}\n`);
    for (const name of readdirSync("uses")) if (name !== "first") rmSync(`uses/${name}`);
  }
  mend();
  if (title.includes(" draft") && isFirstTry) writeFileSync("draft.txt", `unaccepted ${id}\n`);
}

export async function play(callTool) {
  const tried = new Set();
  const call = (input) => callTool("claim_task", input).catch(() => "");
  let answer = "";
  while (!existsSync(`${process.env.ROUND}/over`)) {
    const [, id, title] = /^(\S+) \[in_progress @\w+\] rev \d+: (.*)/m.exec(await call({})) ?? [];
    if (!id) {
      await sleep(200);
      continue;
    }
    edit(id, title, !tried.has(id));
    tried.add(id);
    answer = await call({
      status: "completed",
      task_id: id,
      paths: answer.includes("without markers") ? ["uses"] : [],
    });
    if (answer.startsWith(`${id} [in_review`)) writeFileSync("late.txt", `unaccepted ${id}\n`);
  }
}
