// An organisation's admin pages in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, launchBrowser } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";
import { signIn } from "./sign-in.mjs";

test("an admin records a gift and makes an integration, on pages that are accessible and fit a phone", async (t) => {
  const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  t.after(() => Promise.all([server.stop(), browser.close()]));
  const page = await signIn(browser, `${server.organisation.url}/admin`, server.admin);
  const arriveAt = async (heading) => {
    await page.getByRole("heading", { level: 1, name: heading }).waitFor();
    await assertUsable(page);
  };
  const follow = async (name, heading = name) => {
    await page.getByRole("link", { name, exact: true }).first().click();
    await arriveAt(heading);
  };

  const unfoldSettings = () => page.locator("summary", { hasText: "Settings" }).click();

  await arriveAt("Overview");
  await unfoldSettings();
  for (const link of ["Organisation", "Donations", "Clubs", "New club", "Clubs", "Night Run 2026", "Contacts"]) {
    await follow(link);
  }
  await follow("Alys Ashdown");
  await follow("Alys Ashdown", "Alys Ashdown’s membership");
  await follow("Record a donation", "New donation");
  await page.getByLabel("Amount", { exact: true }).fill("12.50");
  await page.getByLabel("Donor").fill("Bram Ashdown");
  await page.getByRole("button", { name: "Save" }).click();
  await arriveAt("Donation of £12.50");
  assert.match(await page.locator("dl").innerText(), /Succeeded.*Bram Ashdown.*Night Run 2026/s);

  await page.getByLabel("Amount refunded").fill("2.50");
  await page.getByRole("button", { name: "Record the refund" }).click();
  await page.getByRole("cell", { name: "£2.50" }).waitFor();
  await assertUsable(page);
  await follow("Bram Ashdown");
  await follow("Merge a duplicate", "Merge a duplicate of Bram Ashdown");

  await unfoldSettings();
  await follow("Integrations");
  await page.getByLabel("Name", { exact: true }).fill("Monthly report");
  await page.getByLabel("read:donations").check();
  await page.getByRole("button", { name: "Create integration" }).click();
  await arriveAt("Monthly report");
});
