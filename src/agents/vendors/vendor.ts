import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Program } from "../../process/launcher.ts";
import type { CliKind } from "../../team/runs/settings.ts";
import type { Trouble, Usage } from "../../team/runs/state.ts";
import type { Counting } from "../drivers/acp-usage.ts";
import type { DriverOptions } from "../drivers/driver.ts";

/** All that is particular to one coding CLI. Only the title and the preset are required. */
export interface Vendor {
  title: string;
  /** How it is run when the person's settings say nothing else. */
  preset: CliKind & { driver: string; command: string };
  /** The variables in which it tells its own children about its session. A launched CLI must not inherit them. */
  sessionVariables?: RegExp;
  /** The variables that hold its login, settings and opt-outs. A lead's CLI must pass them on to its server. */
  userVariables?: readonly string[];
  /** How to point it at another API. The default is OPENAI_BASE_URL and OPENAI_API_KEY. */
  api?: ApiVariables;
  /** The names of its maker's models, for a CLI that runs no others unless it is pointed at another API. */
  models?: RegExp;
  /** True if it cannot be made to ask before every change, so that nothing can keep it read-only. */
  actsUnasked?: boolean;
  /** How it counts tokens over ACP, where that differs from the protocol. */
  counting?: Counting;
  /** True if it does not say how many tokens it uses, so that no budget can bind it. */
  omitsUsage?: boolean;
  /** True if it starts MCP servers only with the first prompt, so that a spawn cannot wait for the team's. */
  startsServersLate?: boolean;
  /** Puts an ACP tool call into the protocol's own terms: a title that is a name, a command, and locations. */
  readCall?(call: ToolCallUpdate): ToolCallUpdate;
  /** For an agent that ends a failed turn as if it had gone well: the trouble that its last words tell of. */
  troubleIn?(lastWords: string): Trouble | undefined;
  /** Turns text into an ACP prompt. */
  writePrompt?(text: string): string;
  /** Where a project defines agents for it, which a spawn's `role` names. */
  roles?: RoleFormat;
  /** What to add to the preset for one launch. */
  prepare?(launch: Launch): Prepared;
  /** The id of the conversation that made a tool call, for `context: fork`. `meta` is the call's `_meta`. */
  conversation?(meta: Record<string, unknown>): unknown;
  /** The way to wake the session that started this MCP server, if there is one. */
  terminal?(meta: Record<string, unknown>): Promise<Terminal | undefined>;
  /** What a conversation has used after a time, by the CLI's own files. It counts what an attached person spends. */
  usageSince?(conversation: string, time: string, env: NodeJS.ProcessEnv): Promise<Usage>;
  /** What `crewline install` writes, and where. Undefined if it cannot be set up with, or without, a project. */
  registration?(context: RegistrationContext): Registration | undefined;
  /** The shell command that registers a server by URL, with its bearer token in a variable. */
  registerUrl?(url: string, tokenVariable: string): string;
}

export interface RoleFormat {
  folder: string;
  extension: string;
  /** Throws if the text holds no role. */
  parse(text: string): Promise<Role>;
}

/** What the file does not say is empty. */
export interface Role extends Record<"name" | "description" | "instructions" | "model" | "effort", string> {
  isReadOnly: boolean;
}

export interface ApiVariables {
  /** Left out if the driver passes the URL on. */
  url?: string;
  key: string;
  /** Other variables that it takes a login from. */
  otherCredentials?: readonly string[];
  /** Variables that go with the person's own login, such as extra headers or the choice of a cloud provider. */
  companions?: readonly string[];
}

export interface Launch extends Pick<DriverOptions, "server" | "readOnly" | "model"> {
  cwd: string;
  /** The folder whose trust counts. For a worktree, that is the project that it was made from. */
  project: string;
  /** True if the person has told Crewline that they trust `project`, whatever they have told the CLI. */
  isTrusted: boolean;
  /** The environment that the CLI would get. */
  env: NodeJS.ProcessEnv;
  /** Present if Crewline's settings chose the API or its key, which are then in `env`. */
  endpoint?: { url?: string };
}

export interface Prepared extends Partial<Pick<Program, "args" | "env">> {
  /** Settings in the CLI's own format, for its driver to pass on. They may reach a command line: no secrets. */
  settings?: Record<string, unknown>;
  /** True if the above names the team's server, which then inherits its variables from the CLI. */
  hasServer?: boolean;
  /** True if the above names the model. */
  hasModel?: boolean;
}

/** A session that a person has open, as its MCP server can reach it. */
export interface Terminal {
  /** False while a notice would only arrive after the session has had other chances to see its mail. */
  isReady(): Promise<boolean>;
  notify(text: string): Promise<void>;
}

export const NOTIFY_TIMEOUT_MS = 30_000;

export const SERVER_NAME = "crewline";

export interface RegistrationContext {
  env: NodeJS.ProcessEnv;
  /** Write to this project's settings. Without it, to the user's. */
  project?: string;
  /** The tools that need no approval. */
  approved: readonly string[];
  /** The tools that the person must be asked about each time. */
  asked: readonly string[];
  /** The variables that the server needs, for a CLI that passes on only those that it is told to. */
  forwarded: readonly string[];
  /** How long the CLI must let a tool call run. */
  timeoutSeconds: number;
  /** Reads one value from a JSON or TOML settings file. */
  read(file: string, key: readonly string[]): unknown;
}

/** Where one coding CLI keeps what Crewline needs, and what goes there. */
export interface Registration {
  /** The folder that holds all of the below, and that is never removed. */
  root: string;
  /** `options` is the server's entry apart from its command. With `isOneList`, `command` also holds the arguments. */
  server: { file: string; key: readonly string[]; isOneList?: boolean; options(): Record<string, unknown> };
  /** Items added to lists that the user also keeps their own items in. */
  lists: readonly { file: string; key: readonly string[]; items: readonly string[] }[];
  /** Keys that are set unless the user has, and removed unless the user has changed them. */
  values?: readonly { file: string; key: readonly string[]; value: string }[];
  skills: string;
  /** The variables that reach a server unasked, for a CLI that does not pass on its whole environment. */
  inherits?: readonly string[];
  /** Other keys in `server.file` where the CLI's own command may have put the server, and how to remove it. */
  strays?: { keys: readonly (readonly string[])[]; remove: string };
}
