import * as z from "zod";

const word = z.string().trim().min(1).max(4_096);
const words = z.array(word).max(256);
const variable = z.string().regex(/^[A-Za-z_]\w{0,199}$/, "it is not the name of an environment variable");
const kindName = z.string().regex(/^[a-z][a-z0-9-]{0,63}$/, "use lower-case letters, digits and hyphens");
/** Nothing that ssh could take for an option, or that a ProxyCommand's shell could run. */
const sshHost = word.regex(/^(ssh:\/\/)?(\w[\w.-]*@)*[\w[][\w.:[\]-]*$/, "use HOST, USER@HOST or ssh://USER@HOST:PORT");

const hostPattern = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(\*\.)?[\w-]+(\.[\w-]+)*$/,
    "use a host such as example.com or *.example.com, without https://, port or path",
  );

/** One exact command, or one host, that a kind of CLI no longer asks about. */
export const standingRule = z.strictObject({
  cli: kindName,
  command: z.string().min(1).max(4_096).optional(),
  host: z.string().min(1).max(253).optional(),
});

export type StandingRule = z.output<typeof standingRule>;

/** How to run one coding CLI. A kind that has a preset's name, or names one in `extends`, only gives what differs. */
const cliKind = z.strictObject({
  extends: kindName.optional().describe("A preset to start from, such as claude, codex or gemini"),
  driver: kindName.optional().describe("The protocol it speaks: claude, codex, acp or command"),
  command: word.optional().describe("The program"),
  args: z.array(z.string().max(4_096)).max(256).optional().describe("Arguments, added to the preset's"),
  env: z.record(variable, z.string().max(4_096)).optional().describe("Variables to set. They are stored: no secrets"),
  env_from: z.record(variable, variable).optional().describe("Variables to copy from others, for secrets"),
  cwd: word.optional().describe("Where it works, relative to where it is spawned from"),
  models: words.optional().describe("The models it may use. The first is the default"),
  allowed_commands: words.optional().describe("Commands that need no approval, with any plain arguments"),
  allowed_hosts: z.array(hostPattern).max(256).optional().describe("Hosts that its sandbox may reach unasked"),
  permission_mode: z
    .enum(["ask", "deny", "allow"])
    .optional()
    .describe("What happens to a request that nothing allows. The default is ask"),
  fallback: z.array(kindName).max(16).optional().describe("Kinds that take over on a long usage limit or a lost login"),
  tools: z.boolean().optional().describe("False if it cannot take an MCP server: its output is mailed back instead"),
  ssh: sshHost.optional().describe("A host to run it on, as ssh takes it. `cwd` is then a folder there"),
});

export type CliKind = z.output<typeof cliKind>;

export const endpoint = z.strictObject({
  base_url: word.optional().describe("The API to use instead of the CLI's own"),
  api_key_env: variable.optional().describe("The variable that holds its key"),
});

const modelPool = z.strictObject({
  strategy: z.enum(["round_robin", "by_name", "router"]).default("round_robin"),
  models: z.array(z.strictObject({ cli: kindName, model: word, ...endpoint.shape })).max(256),
});

const seconds = z.int().min(1).max(604_800);
const budget = z.number().min(0);

export const runSettings = {
  disposal_timeout_ms: z.int().min(100).max(600_000).describe("Time a teammate gets to shut down"),
  approval_timeout_s: seconds.describe("Time until an unanswered permission request is denied"),
  idle_timeout_s: seconds.describe("Time until an idle teammate's process is stopped to free memory"),
  lead_timeout_s: seconds.describe("Time until the teammates of a lead that has gone are stopped"),
  max_turns_without_progress: z
    .int()
    .min(1)
    .max(100_000)
    .describe("Turns that a teammate may take while no task moves"),
  member_budget_usd: budget.describe("Cost at which a teammate is paused; 0 for no limit"),
  member_budget_tokens: budget.describe("Tokens at which a teammate is paused; 0 for no limit"),
  team_budget_usd: budget.describe("Cost at which all teammates are paused; 0 for no limit"),
  team_budget_tokens: budget.describe("Tokens at which all teammates are paused; 0 for no limit"),
  clis: z.record(kindName, cliKind).describe("Further kinds of CLI, and changes to the presets"),
  trusted_folders: z
    .array(word)
    .describe("Real paths of folders whose settings and hooks teammates load; up adds its own"),
  always_allowed: z.array(standingRule).max(256).describe("Commands and hosts that `approve --always` has allowed"),
  model_pool: modelPool.describe("Models and endpoints that are shared out among teammates"),
};
