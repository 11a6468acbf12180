import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { removeFolder } from "../../support/folders.ts";
import { ScriptedModel } from "./scripted-model.ts";
import type { Vendor } from "./steps.ts";

const INSTALLED = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));
const VENDORS: Vendor[] = ["claude", "codex", "gemini"];
const API_KEY = "scripted-model-needs-no-real-key";

function codexConfig(url: string): string {
  return `model = "scripted-model"
model_provider = "scripted"
check_for_update_on_startup = false
# By default Codex sends its first request without the tools of a server that takes over a second to start.
mcp_optional_startup_grace_ms = 0

[analytics]
enabled = false

[features]
plugins = false
daemon_updates = false

# Sandboxes are made in the temporary directory, which Codex would otherwise leave writable.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
}

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  model: { name: "gemini-2.5-flash" },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

/**
 * A scratch home and git project in which the pinned Claude Code, Codex and Gemini CLI talk to a scripted model.
 * Nothing of the developer's own environment, logins or CLIs is visible through `env`.
 */
export class CliSandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "crewline-")));
  readonly home = join(this.root, "home");
  /** A git repository with one commit on `main`, which all three CLIs trust unless told otherwise. */
  readonly project = join(this.root, "project");
  /** First on the PATH: node and the three CLIs. */
  readonly bin = join(this.root, "bin");
  readonly model: ScriptedModel;
  readonly env: Record<string, string>;

  static async create({ trusted = true } = {}): Promise<CliSandbox> {
    return new CliSandbox(await ScriptedModel.start(), trusted);
  }

  private constructor(model: ScriptedModel, trusted: boolean) {
    const temporary = join(this.root, "tmp");
    this.model = model;
    this.env = {
      PATH: `${this.bin}:/usr/bin:/bin`,
      HOME: this.home,
      TMPDIR: temporary,
      XDG_RUNTIME_DIR: temporary,
      LANG: "C.UTF-8",
      SHELL: "/bin/bash",
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: API_KEY,
      CLAUDE_CODE_TMPDIR: temporary,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      SCRIPTED_MODEL_KEY: API_KEY,
      GEMINI_API_KEY: API_KEY,
      GOOGLE_GEMINI_BASE_URL: model.url,
    };
    for (const directory of [this.home, this.project, this.bin, temporary]) mkdirSync(directory, { mode: 0o700 });
    symlinkSync(process.execPath, join(this.bin, "node"));
    for (const cli of VENDORS) symlinkSync(realpathSync(join(INSTALLED, cli)), join(this.bin, cli));
    this.#configure(trusted);
    this.write("project/README.md", "# A project\n");
    this.git("init", "--quiet", "--initial-branch=main");
    this.git("add", ".");
    this.git("commit", "--quiet", "--message=Begin");
  }

  /** Writes a file below `root`, and returns its path. */
  write(path: string, content: string | object): string {
    const file = join(this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return file;
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.project, env: this.env, encoding: "utf8" }).trim();
  }

  dispose(): Promise<void> {
    this.model.close();
    return removeFolder(this.root);
  }

  #configure(trusted: boolean): void {
    const codexTrust = `\n[projects.${JSON.stringify(this.project)}]\ntrust_level = "trusted"\n`;
    this.write("home/.gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n");
    this.write("home/.claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [API_KEY.slice(-20)] },
      projects: trusted ? { [this.project]: { hasTrustDialogAccepted: true } } : {},
    });
    this.write("home/.codex/config.toml", codexConfig(this.model.url) + (trusted ? codexTrust : ""));
    this.write("home/.gemini/settings.json", GEMINI_SETTINGS);
    this.write("home/.gemini/trustedFolders.json", trusted ? { [this.project]: "TRUST_FOLDER" } : {});
  }
}
