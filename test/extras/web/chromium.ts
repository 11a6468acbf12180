import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The system's Chromium, headless. Playwright's own flags keep it off the network. */
export function launchChromium(home: string) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const env = { HOME: home, PATH: "/usr/bin:/bin" };
  return chromium.launch({ executablePath, env, args: ["--disable-gpu", "--disable-quic"] });
}
