import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { isAlive } from "../teammates/crew.ts";

/** A project outside any npm package, whose `claude` is the stand-in program. */
export async function createWorkflowProject() {
  const project = createProject();
  const standIn = {
    driver: "command",
    command: "node",
    args: [join(import.meta.dirname, "stand-in.mjs"), project.root],
  };
  await project.ok(["init", "--set", `clis=${JSON.stringify({ claude: standIn })}`]);
  const record = join(project.root, "prompts.jsonl");
  const calls = (): { prompt: string; pids: number[]; cwd: string }[] =>
    (existsSync(record) ? readFileSync(record, "utf8") : "")
      .split("\n")
      .flatMap((line) => (line ? JSON.parse(line) : []));
  const prompts = () => calls().map(({ prompt }) => prompt);
  const write = (file: string, content: string | Buffer) => writeFileSync(join(project.dir, file), content);
  return {
    ...project,
    prompts,
    write,
    /** Writes flow.ts around the body of its function. */
    workflow: (body: string) =>
      write(
        "flow.ts",
        `import { z } from "zod"; import type { WorkflowContext } from "crewline";
export default async ({ agent, conversation, human, parallel, pipeline, phase, log, args }: WorkflowContext) => {
${body}
};`,
      ),
    release: (name: string) => writeFileSync(join(project.root, name), ""),
    prompted: (prompt: string) => eventually(() => expect(prompts()).toContain(prompt)),
    liveWorkers: () => calls().flatMap(({ pids }) => pids.filter(isAlive)),
    recorded: (event: object) =>
      eventually(async () => expect(await project.log()).toContainEqual(expect.objectContaining(event))),
    question: () =>
      eventually(async () => {
        const { requests } = await project.json(["status"]);
        expect(requests).toHaveLength(1);
        return requests[0];
      }),
  };
}
