import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { createProject, ROOT } from "../../support/project.ts";

const PROGRAM = `
import { openTeam, Refusal, type Task, type Workflow } from "crewline";
import { z } from "zod";

const user = await openTeam();
const worker = await openTeam({ descriptor: await user.invite({ name: "worker" }) });
await user.createTask({ tasks: [{ task_id: "a", title: "First" }, { title: "Second", depends_on: ["a"] }] });
await worker.claimTask();
const done: Task[] = [];
while (done.length < 2) {
  const { completed } = await worker.claimTask({ status: "completed", claim_next: true });
  if (completed) done.push(completed.task);
}
const refused = await worker.readInbox().catch((error: unknown) => error instanceof Refusal && error.code);
const completed: string[] = [];
for await (const event of user.events({ follow: false })) if (event.type === "task.completed") completed.push(event.actor);
console.log(JSON.stringify({ titles: done.map(({ title }) => title), refused, completed }));
await Promise.all([user.close(), worker.close()]);

export const mistakes: Workflow = async ({ agent, parallel, pipeline }) => {
  // @ts-expect-error
  await user.sendMessage({ to: "lead" });
  // @ts-expect-error
  (await user.listMembers()).members[0]?.nickname;
  const schema = z.object({ count: z.int() });
  const [text, { count }] = await parallel([() => agent("a"), () => agent("b", { schema })]);
  const doubled: number[] = await pipeline([text], (said) => agent(said, { schema }), (value) => value.count * 2);
  // @ts-expect-error
  return [doubled, count.toUpperCase()];
};
`;

test("a TypeScript project outside the checkout type-checks against the packed package and runs a team", () => {
  const { root, dir, env } = createProject();
  const run = (command: string, args: string[], cwd: string) =>
    execFileSync(command, args, { cwd, env, encoding: "utf8" });

  // Packing the checkout itself would rebuild dist under the other tests.
  const source = join(root, "source");
  for (const path of ["bin", "dist", "examples"]) {
    cpSync(join(ROOT, path), join(source, path), { recursive: true, filter: (file) => !file.endsWith("cache") });
  }
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const tarball = run("npm", ["pack", "--silent", "--offline", "--no-update-notifier"], source).trim();

  // With no network, and minutes to save on compiling SQLite, the declared dependencies are linked and nothing else.
  const installed = join(dir, "node_modules", "crewline");
  mkdirSync(installed, { recursive: true });
  run("tar", ["-xzf", join(source, tarball), "--strip-components=1"], installed);
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(join(dir, "node_modules", name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(dir, "node_modules", name));
  }

  const compilerOptions = { strict: true, skipLibCheck: false, module: "nodenext", target: "es2022", types: ["node"] };
  const examples = ["review.workflow.ts", "fix.workflow.ts"];
  for (const name of examples) cpSync(join(installed, "examples", name), join(dir, name));
  writeFileSync(join(dir, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.ts", ...examples] }));
  writeFileSync(join(dir, "main.ts"), PROGRAM);

  const compiled = spawnSync(join(ROOT, "node_modules", ".bin", "tsc"), { cwd: dir, env, encoding: "utf8" });
  expect(compiled).toMatchObject({ stdout: "", status: 0 });
  expect(JSON.parse(run("node", ["main.js"], dir))).toEqual({
    titles: ["First", "Second"],
    refused: "TEAM_LEAD_REQUIRED",
    completed: ["worker", "worker"],
  });
  expect(run("node", [join(installed, "bin", "crewline.js"), "run", "fix.workflow.js"], dir)).toBe(
    '{"fixed":[],"unfixed":[]}\n',
  );
});
