import type { Vendor } from "./vendor.ts";

export const vendor: Vendor = {
  title: "OpenClaw",
  preset: { driver: "acp", command: "openclaw", args: ["acp"], tools: false },
};
