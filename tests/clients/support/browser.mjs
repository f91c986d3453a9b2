// Chromium, and what every page must pass in it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { REPOSITORY } from "./server.mjs";

const PHONE = { width: 360, height: 740 };
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = folders.flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")]);
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH; install it, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: QUIET });
}

/** Takes a page or a frame. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ iframes: false }));
  const found = violations.map(({ id, help, nodes }) => `${id}: ${help}: ${nodes.map((node) => node.html).join(" ")}`);
  assert.deepEqual(found, [], page.url());
}

export async function assertFitsAPhone(page) {
  const before = page.viewportSize();
  await page.setViewportSize(PHONE);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  await page.setViewportSize(before);
  assert.ok(width <= PHONE.width, `${page.url()} is ${width} pixels wide on a screen of ${PHONE.width}`);
}

/** A browser cuts the end off a date or time that is too wide for its field, so that 18:00 reads 06:00. */
export async function assertTimesAreWhole(page) {
  const cut = await page.locator("input:is([type^=date], [type=time]):visible").evaluateAll((inputs) =>
    inputs.flatMap((input) => {
      const natural = input.cloneNode();
      Object.assign(natural.style, { position: "absolute", width: "auto" });
      input.after(natural);
      const isCut = input.offsetWidth < natural.offsetWidth;
      natural.remove();
      return isCut ? [input.name] : [];
    }),
  );
  assert.deepEqual(cut, [], `${page.url()} cuts a date or time short`);
}

/** No accessibility fault in light or dark, no time cut short, and no sideways scrolling on a phone. */
export async function assertUsable(page) {
  await assertTimesAreWhole(page);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await assertAccessible(page);
  }
  await assertFitsAPhone(page);
}

/** Rewrites docs/images/<name>.png when SCREENSHOTS is set. Takes a page or a locator. */
export async function docsImage(subject, name) {
  if (process.env.SCREENSHOTS) await subject.screenshot({ path: join(REPOSITORY, "docs/images", `${name}.png`) });
}

/** A page at `path`, signed in as the demo's admin. */
export async function signedIn(browser, server, path, options = {}) {
  const page = await browser.newPage(options);
  await page.goto(new URL(path, server.url).href);
  await page.getByLabel("Email").fill(server.admin.email);
  await page.getByLabel("Password").fill(server.admin.password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL((url) => url.pathname === path);
  return page;
}
