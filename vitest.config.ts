import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { SHELL_VARIABLES } from "./src/agents/vendors/index.ts";

// Tests that open a team in their own process act as the person, even if a coding CLI runs them.
for (const name of [...SHELL_VARIABLES, "CREWLINE_TEAM_JOIN", "CREWLINE_PROCESS_TREE"]) delete process.env[name];

const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

/** These wait for real timeouts. Started last, one of them would keep the run going with the other workers idle. */
class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): boolean => /\/test\/.*(faults|ssh)/.test(moduleId);
    return (await super.sort(files)).sort((a, b) => Number(isSlow(b)) - Number(isSlow(a)));
  }
}

export default defineConfig({
  test: {
    // A test spends much of its time waiting for the processes that it starts.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowFilesFirst },
    projects: [
      {
        test: {
          name: "core",
          include: ["test/**/*.test.ts"],
          exclude: ["test/extras/**"],
          // A worker loads the source and the MCP clients once, and not again for each file.
          isolate: false,
          unstubEnvs: true,
          restoreMocks: true,
          ...patience,
        },
      },
      {
        test: {
          name: "extras",
          include: ["test/extras/**/*.test.ts"],
          exclude: ["test/extras/packaging/**", "test/extras/newest-git/**", "**/node_modules/**"],
          ...patience,
        },
      },
      {
        test: {
          name: "newest-git",
          include: ["test/worktrees/{hand-in,queue,merge,promise}.test.ts", "test/extras/newest-git/*.test.ts"],
          // scripts/extras.sh installs it from conda-forge.
          provide: { gitFolder: join(import.meta.dirname, "test/extras/node_modules/.conda/bin") },
          ...patience,
        },
      },
      { test: { name: "packaging", include: ["test/extras/packaging/*.test.ts"] } },
      {
        test: {
          name: "postgres",
          include: ["test/{store,promises,serve}/**/*.test.ts", "test/faults/round.test.ts"],
          globalSetup: "test/extras/remote/global-setup.ts",
          ...patience,
        },
      },
    ],
  },
});
