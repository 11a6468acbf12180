import { openCodeFamily } from "./opencode-family.ts";
import type { Vendor } from "./vendor.ts";

export const vendor: Vendor = openCodeFamily("opencode", "OpenCode");
