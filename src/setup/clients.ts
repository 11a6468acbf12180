import type { Vendors } from "../agents/vendors/index.ts";
import type { Registration, RegistrationContext } from "../agents/vendors/vendor.ts";
import { TEAM_VARIABLES } from "../journal/variables.ts";
import { LIMITS } from "../team/limits.ts";
import { splitList } from "../team/text.ts";
import { TOOLS } from "../tools/index.ts";
import { SettingsFile } from "./settings/file.ts";

/** Whose settings: those of the project in `project`, or else the user's. */
export type Place = Pick<RegistrationContext, "env" | "project">;

export type Layout = Registration & { title: string };

const POSTGRES_VARIABLES = splitList(`PGHOST, PGPORT, PGDATABASE, PGUSER, PGPASSWORD, PGPASSFILE, PGOPTIONS,
  PGCONNECT_TIMEOUT, PGSSLMODE, PGSSLROOTCERT, PGSSLCERT, PGSSLKEY, PGCHANNELBINDING`);

/** A lead's server launches its teammates, who need these besides each vendor's own. */
const TEAMMATE_VARIABLES = splitList(`HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy, NODE_EXTRA_CA_CERTS, SSH_AUTH_SOCK,
  XDG_RUNTIME_DIR, DO_NOT_TRACK`);

/** Undefined for a CLI that `install` cannot set up. */
export function layoutOf(vendors: Vendors, name: string, place: Place): Layout | undefined {
  const vendor = vendors.get(name);
  if (!vendor?.registration) return undefined;
  const vendorVariables = [...vendors.values()].flatMap(({ userVariables = [] }) => userVariables);
  const registration = vendor.registration({
    ...place,
    // Only tools that stay inside the journal are approved ahead. Launching, merging and granting always ask.
    approved: TOOLS.filter(({ effect }) => effect !== "acts").map((tool) => tool.name),
    asked: TOOLS.filter(({ effect }) => effect === "acts").map((tool) => tool.name),
    forwarded: [...TEAM_VARIABLES, ...POSTGRES_VARIABLES, ...TEAMMATE_VARIABLES, ...vendorVariables],
    // A client must outlast the longest wait, or it drops a call that may be carrying mail.
    timeoutSeconds: LIMITS.waitSeconds + 60,
    read: (file, key) => new SettingsFile(file).get(key),
  });
  return registration && { ...registration, title: vendor.title };
}
