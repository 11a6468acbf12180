import { defineConfig } from "vitest/config";
import { VENDORS } from "./src/agents/vendors/index.ts";

// Tests that open a team in their own process act as the person, even if a coding CLI runs them.
for (const { shell } of VENDORS) if (shell) delete process.env[shell];
for (const name of ["CREWLINE_TEAM_JOIN", "CREWLINE_PROCESS_TREE"]) delete process.env[name];

const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "core", include: ["test/**/*.test.ts"], exclude: ["test/extras/**"], ...patience } },
      {
        test: {
          name: "extras",
          include: ["test/extras/**/*.test.ts"],
          exclude: ["test/extras/packaging/**", "**/node_modules/**"],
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
