// The pages of messages and waivers, in Chromium, from the local outbox onwards.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
});

after(() => Promise.all([browser?.close(), server?.stop()]));

/** Confirms an action, and follows the link in the mail that it sends. */
async function followMail(action, args, subject, addressee) {
  const { confirm_token } = await server.action(action, args);
  assert.equal((await server.action(action, { ...args, confirm_token })).result.queued, 1);
  const page = await browser.newPage();
  const card = page.locator("section", { has: page.getByRole("heading", { name: subject }), hasText: addressee });
  for (let tries = 0; tries < 100 && (await card.count()) === 0; tries++) {
    await page.waitForTimeout(100);
    await page.goto(`${server.url}/outbox`);
  }
  await assertUsable(page);
  await card.getByRole("link").first().click();
  await assertUsable(page);
  return page;
}

test("a guardian signs the waiver", async () => {
  const page = await followMail("waiver_request", { match: { query: "leo chen" } }, "Please sign", "Leo Chen");
  await page.getByLabel("I am the parent or guardian of Leo Chen").check();
  await page.getByLabel("Your full name").fill("Wei Chen");
  await page.getByRole("button", { name: "Sign the waiver" }).click();
  await page.getByText("Thank you").waitFor();
  await assertUsable(page);

  const { today } = await server.action("club_summary");
  assert.equal((await server.action("member_get", { member: "Leo Chen" })).waiver.signedOn, today);
});

test("an admin writes to a group and to someone picked, goes back from the preview, and reads the message", async () => {
  const page = await signedIn(browser, server, "/dashboard/messages/new");
  await page.getByLabel("Everyone in").selectOption({ label: "Group: Volunteers" });
  await page.getByRole("searchbox", { name: "And these members" }).fill("leo ch");
  await page.getByRole("checkbox", { name: "Leo Chen" }).first().check();
  await page.getByLabel("Subject").fill("Thanks, {{first_name}}");
  await page.getByRole("textbox", { name: "Message", exact: true }).fill("See you on Saturday.");
  await page.getByRole("button", { name: "Preview" }).click();
  await page.getByRole("button", { name: "Go back" }).click();
  await page.getByRole("button", { name: "Preview" }).click();
  await page.getByText("The first reads").waitFor();
  await assertUsable(page);
  await page.getByRole("button", { name: "Confirm" }).click();

  await page.getByRole("heading", { level: 1, name: /^Thanks, \p{L}/u }).waitFor();
  await page.getByRole("row", { name: /Wei Chen.*Leo Chen/ }).waitFor();
  await assertUsable(page);
});

test("a member unsubscribes, and the admin sees it", async () => {
  const news = { match: { query: "wei chen" }, subject: "Summer camp", body: "Sign up!", purpose: "marketing" };
  const page = await followMail("message_send", news, "Summer camp", "wei.chen@");
  await page.getByRole("button", { name: "Unsubscribe" }).click();
  await page.getByRole("heading", { name: "You are unsubscribed" }).waitFor();

  await page.goto(`${server.url}/dashboard/messages`);
  await page.getByLabel("Email").fill(server.admin.email);
  await page.getByLabel("Password").fill(server.admin.password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("row", { name: /Summer camp.*Wei Chen.*sent/ }).waitFor();
  await assertUsable(page);
  await page.getByRole("link", { name: "Opt-outs" }).click();
  await page.getByRole("row", { name: /Wei Chen.*opted out of marketing/ }).waitFor();
  await assertUsable(page);
  await page.goto(`${server.url}/dashboard/settings/waiver?member=Leo+Chen`);
  await assertUsable(page);
});
