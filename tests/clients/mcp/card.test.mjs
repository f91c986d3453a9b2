import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, docsImage, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";
import { openCard } from "./card-page.mjs";

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const open = (t, name, args, options) =>
  openCard(t, name, args, { server, browser, key: server.keys.write, ...options });

const hasGroup = async (name) => (await server.action("groups_list")).groups.some((group) => group.name === name);

async function change(name, args) {
  const { confirm_token } = await server.action(name, args);
  return (await server.action(name, { ...args, confirm_token })).result;
}

test("the card shows the preview in both themes, and Confirm makes the change once", async (t) => {
  await change("group_save", { name: "Summer camp" });
  const args = { group: "Summer camp", match: { query: "maya" } };
  const { page, card, button, says, seen } = await open(t, "group_add_members", args);
  await says("Add 3 members to Summer camp");
  assert.deepEqual(await card.getByRole("listitem").allTextContents(), ["Maya Álvarez", "Maya Chen", "Maya Patel"]);
  const paper = () => card.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const papers = new Set();
  for (const theme of ["dark", "light"]) {
    await page.evaluate((theme) => globalThis.bridge.setHostContext({ theme }), theme);
    await card.waitForFunction((theme) => document.documentElement.style.colorScheme === theme, theme);
    await assertAccessible(card);
    papers.add(await paper());
  }
  assert.equal(papers.size, 2);
  assert.ok(await card.evaluate(() => innerHeight >= document.body.scrollHeight));
  await docsImage(page.locator("iframe"), "card");

  await button("Confirm").dblclick();
  await says("The change was made.");
  assert.deepEqual([seen.calls.length, await button("Confirm").count()], [1, 0]);
  assert.equal((await server.action("members_search", { match: { groups: ["Summer camp"] } })).total, 3);
  assert.match(seen.told[0], /pressed Confirm.*"changed":true/);
});

test("Cancel makes no change, and a repeated preview cannot bring the buttons back", async (t) => {
  const { page, button, says, seen, result } = await open(t, "group_save", { name: "Never" });
  await button("Cancel").click();
  await page.evaluate((result) => globalThis.bridge.sendToolResult(result), result);
  await says("Nothing was changed.");
  assert.deepEqual([seen.calls, await button("Confirm").count(), await hasGroup("Never")], [[], 0, false]);
  assert.match(seen.told[0], /pressed Cancel/);
});

test("a member named like markup shows as text, within a phone's width", async (t) => {
  const name = `<img src=x onerror=alert(1)>${"W".repeat(60)}`;
  const { id } = await change("member_save", { name });
  const { page, card, says } = await open(t, "group_add_members", { group: "Adults", member_ids: [id] });
  await page.evaluate(() => document.querySelector("iframe").setAttribute("width", "320"));
  await says(name);
  assert.equal(await card.locator("img").count(), 0);
  assert.ok(await card.evaluate(() => document.documentElement.scrollWidth <= 320));
});

test("it works in a host that passes on only the text, and after a lost call", async (t) => {
  const passOn = ({ content }) => ({ content });
  const { button, says, outage } = await open(t, "group_save", { name: "Text only" }, { passOn });
  outage.calls = 1;
  await button("Confirm").click();
  await says("Confirming again is safe");
  await button("Confirm").click();
  await says("The change was made.");
  assert.equal(await hasGroup("Text only"), true);
});

test("a test key's confirm says that nothing changed", async (t) => {
  const { card, button, says } = await open(t, "group_save", { name: "Trial" }, { key: server.keys.test });
  await button("Confirm").click();
  await says("Test key: this passed every check");
  await assertAccessible(card);
  assert.equal(await hasGroup("Trial"), false);
});

test("a refused call and a stale confirm show the server's message", async (t) => {
  const refused = await open(t, "group_delete", { group: "Adluts" });
  await refused.says('No group called "Adluts"');
  assert.equal(await refused.button("Confirm").count(), 0);

  const { card, button, says } = await open(t, "group_save", { name: "Raced" });
  await change("group_save", { name: "Raced" });
  await button("Confirm").click();
  await says("The preview is stale");
  await assertAccessible(card);
  assert.equal(await button("Confirm").count(), 0);
});

test("where the club requires approval, the card opens that page and Confirm works only afterwards", async (t) => {
  await change("group_save", { name: "Old squad" });
  const admin = await signedIn(browser, server, "/dashboard/settings/assistant");
  await admin.locator('input[name=approval_for][value="Deletes or cancels"]').check();
  await admin.getByRole("button", { name: "Save rules" }).click();
  await admin.getByText("Saved.").waitFor();

  const { card, button, says, seen, result } = await open(t, "group_delete", { group: "Old squad" });
  await says("An admin must approve this");
  await assertAccessible(card);
  await button("Open the approval page").click();
  await button("Confirm").click();
  await says("It is not approved yet.");
  assert.deepEqual([seen.links, await hasGroup("Old squad")], [[result.structuredContent.approvalUrl], true]);

  await admin.goto(seen.links[0]);
  const approve = admin.getByRole("button", { name: "Approve" });
  await approve.click();
  await approve.waitFor({ state: "detached" });
  await button("Confirm").click();
  await says("The change was made.");
  assert.equal(await hasGroup("Old squad"), false);
});
