// The door on a phone with a slow connection, with the site's script and without.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertUsable, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };
const LATENCY_MS = 400;
const BOOKED = 24;

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startServer({ members: 40 }), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

async function change(name, args) {
  const { confirm_token } = await server.action(name, args);
  return (await server.action(name, { ...args, confirm_token })).result;
}

/** The door of a new session today, with its rows' names and a way to ask who is on record as here. */
async function openDoor(name, { latency = LATENCY_MS, ...options } = {}) {
  const { from: today } = await server.action("classes_list");
  const session = (await change("class_create", { name, start: `${today}T12:00` })).sessions[0].id;
  const { members } = await server.action("members_search", { match: { all: true }, limit: BOOKED });
  await change("bookings_add", { session, member_ids: members.map(({ id }) => id) });
  const page = await signedIn(browser, server, `/dashboard/schedule/${session}/door`, { ...PHONE, ...options });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", {
    offline: false,
    latency,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  const rows = page.locator(".door li");
  const present = async () =>
    (await server.action("checkins_list", { session })).checkins.map(({ name }) => name).sort();
  return { page, rows, present, names: await rows.locator("strong").allTextContents() };
}

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

const checkIn = (row) => row.getByRole("button", { name: "Check in" });
const settled = (page) => page.waitForFunction(() => !document.querySelector("[aria-busy]"));

test("twelve double taps check in twelve people, and nothing moves", async () => {
  const { page, rows, names, present } = await openDoor("Twelve");
  const places = () => rows.evaluateAll((all) => all.map((row) => row.getBoundingClientRect().top + scrollY));
  const scroll = () => page.evaluate(() => scrollY);
  const placesBefore = await places();

  for (let index = 0; index < 12; index++) {
    const row = rows.nth(index);
    await row.evaluate((element) => element.scrollIntoView({ block: "nearest" }));
    const scrolled = await scroll();
    const spot = await middleOf(checkIn(row));
    await page.touchscreen.tap(...spot);
    assert.match(await row.innerText(), /\bHere\b/);
    // Every third second tap comes after the answer, and the others before it.
    await (index % 3 === 2 ? settled(page) : sleep(80));
    await page.touchscreen.tap(...spot);
    assert.equal(await scroll(), scrolled);
  }
  await settled(page);

  assert.ok((await scroll()) > 0, "the list is too short to show a jump");
  assert.deepEqual(await places(), placesBefore);
  assert.deepEqual(await present(), names.slice(0, 12).sort());
  assert.equal(await page.locator(".tally").innerText(), "12 here");

  await rows.nth(11).getByRole("button", { name: "Take back" }).tap();
  await settled(page);
  assert.deepEqual(await present(), names.slice(0, 11).sort());
  await checkIn(rows.nth(11)).tap();
  await settled(page);
  assert.deepEqual(await present(), names.slice(0, 12).sort());
  await assertUsable(page);
});

test("a tap shows before it is answered, and says so if it was not saved", async () => {
  const { page, rows, names, present } = await openDoor("Offline");
  const held = Promise.withResolvers();
  await page.route("**/door?*", (route) => held.promise.then(() => route.abort()), { times: 1 });

  await checkIn(rows.first()).tap();
  assert.equal(await page.locator(".tally").innerText(), "1 here");
  held.resolve();

  await page.getByRole("alert").getByText(`${names[0]}: not saved.`).waitFor();
  assert.equal(await page.locator(".tally").innerText(), "0 here");
  await assertUsable(page);
  await checkIn(rows.first()).tap();
  await settled(page);
  assert.deepEqual(await present(), [names[0]]);
  assert.equal(await page.getByRole("alert").count(), 0);
});

for (const latency of [0, LATENCY_MS]) {
  test(`without JavaScript and with ${latency} ms, a double tap checks in one person and the page returns to them`, async () => {
    const { page, rows, names, present } = await openDoor(`Plain ${latency}`, { javaScriptEnabled: false, latency });
    const row = rows.nth(11);
    await row.scrollIntoViewIfNeeded();
    const spot = await middleOf(checkIn(row));

    await page.touchscreen.tap(...spot);
    await sleep(250);
    await page.touchscreen.tap(...spot);

    await row.getByRole("button", { name: "Take back" }).waitFor();
    await page.waitForLoadState("networkidle");
    assert.deepEqual(await present(), [names[11]]);
    for (const near of [row, rows.nth(12)]) {
      const [, y] = await middleOf(near);
      assert.ok(y > 0 && y < PHONE.viewport.height, `a row is at ${y}`);
    }
  });
}
