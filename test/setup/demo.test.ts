import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { contentsOf } from "./home.ts";

function projectWithScratch() {
  const project = createProject();
  mkdirSync(join(project.root, "tmp"));
  return { ...project, scratch: { TMPDIR: join(project.root, "tmp") } };
}

test("finishes its graph, says how to register, and touches no real team", async () => {
  const project = projectWithScratch();
  const { env } = await project.invite("alice");
  const before = await project.log();

  const output = await project.ok(["demo"], { env: { ...env, ...project.scratch } });

  expect(output).toMatch(
    /SIGKILL.*lands writer.*reads the answer.*gets it back.*<{7} .*lands reader.*fails tests.*passes tests.*merges.* Test the round trip\n.* Write the importer\n.* Write the exporter\n/s,
  );
  expect(output).toContain("crewline install claude");
  expect(await project.log()).toEqual(before);
  expect([contentsOf(project.scratch.TMPDIR), contentsOf(project.home)]).toEqual([{}, {}]);
});

test("--board serves the page until Ctrl-C", async () => {
  const project = projectWithScratch();
  const { child, output, done } = project.start(["demo", "--board", "--no-open"], { env: project.scratch });
  await eventually(() => expect(output.stdout).toContain("until Ctrl-C"));

  const page = await fetch(/http:\S+/.exec(output.stdout)?.[0] ?? "");
  expect(await page.text()).toMatch(/<title>.*Crewline/);
  child.kill("SIGINT");

  expect(await done).toMatchObject({ code: 0, stderr: "" });
  expect(contentsOf(project.scratch.TMPDIR)).toEqual({});
});

test("Ctrl-C in mid-play leaves nothing behind", async () => {
  const project = projectWithScratch();
  const { child, done } = project.start(["demo"], { env: project.scratch });
  child.stdout.once("data", () => child.kill("SIGINT"));

  expect(await done).toMatchObject({ code: 0, stderr: "" });
  expect(contentsOf(project.scratch.TMPDIR)).toEqual({});
});
