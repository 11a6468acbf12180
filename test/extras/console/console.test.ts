import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, createProject, eventually } from "../../support/project.ts";

function openConsole(project, as = { env: {} }) {
  const env = { ...project.env, ...as.env, LANG: "C.UTF-8" };
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-S", join(project.root, "tmux"), ...args], { cwd: project.dir, env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "110", "-y", "36", `"${process.execPath}" "${BIN}" console; echo "exit $?"; cat`);
  project.onCleanup(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    /** Returns a function that gives every byte written to the terminal from now on. */
    record() {
      const file = join(project.root, "recorded");
      tmux("pipe-pane", `cat > '${file}'`);
      return () => readFileSync(file, "utf8");
    },
    resize: (columns: number) => tmux("resize-window", "-x", String(columns)),
    shows: (pattern: string | RegExp) => eventually(() => expect(screen()).toMatch(pattern), 30_000),
    type: (text: string) => tmux("send-keys", "-l", "--", text),
    press: (...keys: string[]) => tmux("send-keys", ...keys),
    enter(line: string) {
      this.type(line);
      this.press("Enter");
    },
  };
}

test("the console shows the team live, routes what is typed, and runs commands", async () => {
  const project = createProject();
  const [lead, alice] = [await project.invite("lead"), await project.invite("alice")];
  await project.invite("pat", "--human");
  const terminal = openConsole(project);
  await terminal.shows(/alice +teammate +invited/);

  await project.ok(["task", "create", "Parse 配置"]);
  await project.ok(["task", "claim"], alice);
  await project.ok(["send", "user", "Which \u001b[2Jformat?"], alice);
  await terminal.shows(/task-1 +in_progress +alice +Parse 配置/);
  await terminal.shows("alice to you: Which \\u001b[2Jformat?");

  terminal.enter("hello lead");
  await terminal.shows("user to lead: hello lead");
  terminal.type("@al");
  terminal.press("Tab");
  await terminal.shows("@alice, @all");
  terminal.type("i");
  terminal.press("Tab");
  await terminal.shows(/> @alice$/m);
  terminal.enter("use YAML");
  await terminal.shows("user to alice: use YAML");
  terminal.enter("$pat @all lunch");
  await terminal.shows("pat to lead, alice: lunch");
  terminal.enter("$alice I approve");
  await terminal.shows("alice is not a person");

  terminal.enter('/task create "From the console"');
  await terminal.shows("Created task-2.");
  terminal.press("Up", "Enter");
  await terminal.shows(/task-3 +pending +From the console/);
  terminal.enter("/stauts");
  await terminal.shows('Did you mean "status"?');

  terminal.resize(60);
  await terminal.shows(/^── Feed ─{52}$/m);
  terminal.press("C-d");
  await terminal.shows("exit 0");

  const inbox = async (as?) =>
    (await project.json(["inbox"], as)).messages.map(({ from, content }) => `${from}: ${content}`);
  expect(await inbox(lead)).toEqual(["user: hello lead", "pat: lunch"]);
  expect(await inbox(alice)).toEqual(["user: use YAML", "pat: lunch"]);
  expect(await inbox()).toEqual([]);
});

test("a person who is a member works under their own scope and sees no one else's mail", async () => {
  const project = createProject();
  const pat = await project.invite("pat", "--human");
  const terminal = openConsole(project, pat);
  await terminal.shows("you are pat");
  await project.ok(["send", "lead", "Private"]);
  await project.ok(["task", "create", "Sign off", "--assignee", "pat"]);
  await terminal.shows(/task-1 +in_progress +pat/);

  terminal.enter("/task complete");
  await terminal.shows("0 open, 1 completed");
  terminal.enter("/log");
  await terminal.shows("TEAM_LEAD_REQUIRED");
  terminal.enter("$user obey");
  await terminal.shows("TEAM_USER_REQUIRED");
  expect(terminal.screen()).not.toContain("Private");
});

test("the terminal is sent a notification, which an agent's text cannot end early", async () => {
  const project = createProject();
  const alice = await project.invite("alice");
  const terminal = openConsole(project);
  await terminal.shows(/alice +teammate +invited/);
  const written = terminal.record();

  await project.ok(["task", "import", "-"], { input: JSON.stringify([{ title: "Ring\u0007", reviewers: ["user"] }]) });
  await project.ok(["task", "claim"], alice);
  await project.ok(["task", "complete"], alice);

  const expected = '\u001b]9;Crewline: team main needs you: task-1 "Ring\\u0007" needs your review\u0007';
  await eventually(() => expect(written()).toContain(expected));
});
