import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { say, shell, writeFile } from "../support/steps.ts";

test.for([
  ["claude", ["-p", "Go", "--permission-mode", "acceptEdits"]],
  ["codex", ["exec", "--sandbox", "workspace-write", "Go"]],
  ["gemini", ["-p", "Go", "--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command"]],
] as const)("%s follows a script", async ([vendor, args]) => {
  const sandbox = await CliSandbox.create();
  onTestFinished(() => sandbox.dispose());
  const script = sandbox.model.script({ vendor }, writeFile("a.txt", "one\n"), shell("cat README.md"), say("All done"));

  const running = promisify(execFile)(vendor, args, { cwd: sandbox.project, env: sandbox.env });
  running.child.stdin?.end();

  expect((await running).stdout).toContain("All done");
  expect(readFileSync(join(sandbox.project, "a.txt"), "utf8")).toBe("one\n");
  expect(script.requests.at(-1)?.news).toContain("# A project");
});
