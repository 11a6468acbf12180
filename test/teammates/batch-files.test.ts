import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";
import { createCrew } from "./crew.ts";

test("a batch file is given mail on stdin, and never as an argument", async () => {
  const { root } = createProject();
  // As npm installs a command on Windows: one script for sh, and one for cmd.exe.
  for (const name of ["tool", "tool.CMD"]) writeFileSync(join(root, name), "#!/bin/sh\ncat\n", { mode: 0o755 });
  const piped = { command: join(root, "tool"), env: { PATHEXT: ".EXE;.CMD" } };
  const crew = await createCrew({}, { piped, inline: { ...piped, args: ["{prompt}"] } });
  expect((await crew.run(["spawn", "a", "--cli=inline"])).stderr).toContain("tool.CMD is a batch file");
  await crew.ok(["spawn", "b", "--cli=piped"]);
});
