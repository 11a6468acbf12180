import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Crewline } from "./crewline.ts";

// Playwright comes with the extras, so its types may not be installed.
export interface Page {
  goto(url: string, options: { waitUntil: "commit" }): Promise<unknown>;
  evaluate<Argument>(run: (argument: Argument) => unknown, argument: Argument): Promise<unknown>;
  close(): Promise<void>;
}

export interface Browser {
  newPage(): Promise<Page>;
  close(): Promise<void>;
}

const EXTRAS = new URL("../../test/extras/", import.meta.url);

export async function launch(home: string): Promise<Browser | undefined> {
  const hasChromium = spawnSync("sh", ["-c", "command -v chromium"]).status === 0;
  if (!hasChromium || !existsSync(new URL("node_modules/playwright-core", EXTRAS))) return undefined;
  return (await import(new URL("web/chromium.ts", EXTRAS).href)).launchChromium(home);
}

/** Resolves after the first frame in which an element with this text has been drawn. */
export function drawn(page: Page, selector: string, text = ""): Promise<unknown> {
  return page.evaluate(
    async (wanted) => {
      const deadline = performance.now() + 60_000;
      do {
        if (performance.now() > deadline) throw new Error(`The page never showed ${JSON.stringify(wanted)}.`);
        await new Promise(requestAnimationFrame);
      } while (
        ![...document.querySelectorAll(wanted.selector)].some((each) => each.textContent?.includes(wanted.text))
      );
      await new Promise((resolve) => setTimeout(resolve));
    },
    { selector, text },
  );
}

export function enter(page: Page, selector: string, value: string): Promise<unknown> {
  return page.evaluate(
    (typed) => {
      const input = document.querySelector<HTMLInputElement>(typed.selector);
      if (input) Object.assign(input, { value: typed.value }).dispatchEvent(new Event("input"));
    },
    { selector, value },
  );
}

export async function showView(page: Page, view: string, selector: string): Promise<void> {
  await page.evaluate((name) => document.querySelector<HTMLElement>(`.tabs a[href*="view=${name}"]`)?.click(), view);
  await drawn(page, selector);
}

/** Starts `crewline board`, opens its page, and hands `use` the milliseconds from that start to the first view. */
export async function withBoard<T>(
  browser: Browser,
  team: Crewline,
  use: (page: Page, ms: number) => Promise<T>,
): Promise<T> {
  const page = await browser.newPage();
  const { argv, cwd, env } = team.command(["board", "--no-open"]);
  const start = performance.now();
  const server = spawn(process.execPath, argv.slice(1), { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(server, "close");
  try {
    const [url] = await Promise.race([once(server.stdout, "data"), closed]);
    await page.goto(String(url).trim(), { waitUntil: "commit" });
    await drawn(page, ".card");
    return await use(page, performance.now() - start);
  } finally {
    server.kill();
    await Promise.all([closed, page.close()]);
  }
}
