import type { Vendor } from "./vendor.ts";

export const vendor: Vendor = {
  title: "Hermes",
  preset: { driver: "acp", command: "hermes", args: ["acp"] },
  // It asks only about commands that it takes to be dangerous.
  actsUnasked: true,
  counting: { isRunningTotal: true, inputIncludesCache: true, outputIncludesThoughts: true },
};
