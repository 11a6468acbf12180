import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { removeFolder } from "../../support/folders.ts";
import { eventually } from "../../support/project.ts";
import { launchChromium } from "./chromium.ts";

/** One browser for the file. Returns the way to open a page, which fails the test if it breaks the content policy. */
export function useBrowser() {
  const home = mkdtempSync(join(tmpdir(), "crewline-"));
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium(home);
  });
  afterAll(async () => {
    await browser.close();
    await removeFolder(home);
  });

  return async (url: URL | string, options?: BrowserContextOptions) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
    const page = await context.newPage();
    const faults: string[] = [];
    context.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(String(url));
    return {
      page,
      region: (name: string) => page.getByRole("region", { name, exact: true }),
      member: (name: string) => page.getByRole("listitem", { name, exact: true }),
      form: page.locator("dialog:not(.drawer)"),
      drawer: page.locator("dialog.drawer"),
      toast: page.locator(".toast"),
      async showView(name: string) {
        await page.getByRole("navigation").getByRole("link", { name }).click();
        await page.getByRole("region", { name, exact: true }).waitFor();
      },
    };
  };
}

/** Loads `url` with the page's clock stopped. The clock is moved on in steps until `isReady`, and then stays still. */
export async function loadWithStoppedClock(page: Page, url: URL, isReady: () => Promise<boolean>) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(new Date("2030-01-01"));
  await page.goto(url.href);
  await eventually(async () => {
    await page.clock.runFor(50);
    expect(await isReady()).toBe(true);
  });
}

export function press(within: Pick<Locator, "getByRole">, name: string) {
  return within.getByRole("button", { name, exact: true }).click();
}

/** Waits until the element has all of these texts. */
export function shows(element: Locator, ...texts: string[]) {
  return eventually(async () => {
    const shown = await element.innerText();
    for (const text of texts) expect(shown).toContain(text);
  });
}
