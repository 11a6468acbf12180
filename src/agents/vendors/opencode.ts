import type { Vendor } from "./vendor.ts";

export const vendor: Vendor = {
  title: "OpenCode",
  preset: { driver: "acp", command: "opencode", args: ["acp"] },
};
