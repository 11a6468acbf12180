import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";
import { createCrew } from "./crew.ts";

test("an earlier lead's teammates wake only when they are mailed, assigned a task or told to", async () => {
  const crew = await createCrew({ lead_timeout_s: 1 });
  const oldLead = await connect(crew);
  for (const name of ["alice", "carol", "bob"])
    await oldLead.call("spawn_teammate", { name, cli: "agent", prompt: "!hang" });
  for (const name of ["alice", "carol", "bob"]) await crew.entry(name, "prompt");
  await crew.reaches("bob", "working");
  await oldLead.close();
  await eventually(async () => expect(await crew.events("run.stopped")).toHaveLength(3));
  crew.fault("no-hanging");

  const lead = await connect(crew, { name: "another" });
  await lead.call("create_task", { tasks: [{ title: "My own", assignee: "lead" }] });
  await lead.call("create_task", { tasks: [{ title: "For Bob", assignee: "bob" }] });

  expect((await crew.entry("bob", "prompt", 1)).prompt).toContain("For Bob");
  expect(crew.transcript("alice", "opened")).toHaveLength(1);
  expect(await lead.call("list_members")).toContain("alice: stopped, agent, left by an earlier lead");
  await lead.call("send_message", { to: "alice", content: "Wake up" });
  expect((await crew.entry("alice", "prompt", 1)).prompt).toMatch(/kind="carry-on" .*time="20.*Wake up/s);
  expect(crew.transcript("carol", "opened")).toHaveLength(1);
  writeFileSync(join(crew.dir, "crewline.yaml"), "settings:\n  max_members: 9\n");
  await crew.ok(["up"]);
  expect((await crew.entry("carol", "prompt", 1)).prompt).toContain("carry-on");
});

test("a name that is spawned again is not given the old one's unread orders", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", "!hang");
  await crew.reaches("alice", "working");
  await crew.ok(["send", "alice", "Delete the old API"]);
  await crew.ok(["shutdown", "alice", "--force"]);

  await crew.spawn("alice", "Write the docs");

  const { prompt } = await crew.entry("alice", "prompt", 1);
  expect(prompt).toContain("Write the docs");
  expect(prompt).not.toContain("Delete the old API");
  expect(await crew.ok(["inbox"])).toContain("The earlier alice left mail unread");
});

test("a new lead reads the person first, each message once, and overtaken notices as one dated summary", async () => {
  const project = createProject();
  const worker = await connect(project, await project.invite("worker"));
  const planner = await project.invite("planner", "--plan-first");
  await worker.call("create_task", { tasks: Array.from({ length: 31 }, (_, index) => ({ title: `Step ${index}` })) });
  await project.ok(["task", "claim", "task-31"], planner);
  const { request_id } = await project.json(["task", "plan", "task-31", "Do it"], planner);
  await project.ok(["approve", request_id]);
  await worker.call("claim_task");
  for (let done = 0; done < 30; done++) {
    await worker.call("claim_task", { status: "completed", note: "Done. ".repeat(40), claim_next: done < 29 });
    if (done % 2) await worker.call("send_message", { to: "lead", content: `Report ${done} ${"x".repeat(900)}` });
  }
  await project.ok(["send", "lead", "Change of plan"]);

  const lead = await connect(project);
  const pages = [];
  do pages.push(await lead.call("wait_for_change", { timeout_s: 0 }));
  while (pages.at(-1).includes("<team-"));

  expect(/<team-.*\n.*/.exec(pages[0])[0]).toMatch(/from="user".*\nChange of plan/);
  const all = pages.join();
  expect(all.match(/Change of plan/g)).toHaveLength(1);
  expect(all.match(/(?<=Report )\d+/g).map(Number)).toEqual(Array.from({ length: 15 }, (_, index) => 2 * index + 1));
  expect(pages[0]).toMatch(new RegExp(`Notices from 20\\S+ to 20.*1 plan-request: ${request_id}`, "s"));
  expect(all).not.toContain("Answer with approve");
  expect(pages.length).toBeLessThanOrEqual(4);
});
