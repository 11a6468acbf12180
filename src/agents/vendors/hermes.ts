import type { Vendor } from "./vendor.ts";

export const vendor: Vendor = {
  title: "Hermes",
  preset: { driver: "acp", command: "hermes", args: ["acp"] },
};
