import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

test("a volunteer finds today's class on a phone and checks someone in", async () => {
  const page = await browser.newPage({ viewport: { width: 390, height: 844 } });
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  const follow = async (name) => {
    await page.getByRole("link", { name, exact: true }).first().click();
    await page.waitForLoadState();
    await assertUsable(page);
  };
  await page.goto(`${server.url}/dashboard/schedule`);
  await page.getByLabel("Email").fill(server.admin.email);
  await page.getByLabel("Password").fill(server.admin.password);
  await press("Sign in");
  await page.getByRole("heading", { name: "Schedule" }).waitFor();
  await assertUsable(page);

  await follow("Check in");
  const session = new URL(page.url()).pathname.split("/").at(-2);
  await page.getByLabel("Find a member").fill("zoe mul");
  await press("Search");
  await page.getByRole("heading", { name: "Found" }).waitFor();
  await assertUsable(page);
  await press("Check in");
  await page.getByRole("button", { name: "Take back" }).waitFor();
  await assertUsable(page);

  const { checkins } = await server.action("checkins_list", { session });
  assert.deepEqual(
    checkins.map((checkin) => checkin.name),
    ["Zoë Müller"],
  );
  for (const link of ["Session", "Change or cancel"]) await follow(link);
  await page.goto(`${server.url}/dashboard/schedule`);
  await follow("Add a class");
});

test("on a desktop the week is a calendar, with a column for each day and a row for each hour", async () => {
  const page = await signedIn(browser, server, "/dashboard/schedule", { viewport: { width: 1280, height: 800 } });
  const corners = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON()));

  const days = await corners(".day h2");
  assert.equal(days.length, 7);
  assert.ok(days.every((day, index) => day.top === days[0].top && day.left >= (days[index - 1]?.right ?? 0)));
  const hours = await page.locator(".hours .hour").allTextContents();
  const rows = await corners(".hours .hour");
  const starts = await page.locator(".session .starts").allTextContents();
  assert.ok(hours.length > 1);
  for (const [index, { top, bottom }] of (await corners(".session")).entries()) {
    const row = rows[hours.indexOf(`${starts[index].slice(0, 2)}:00`)];
    assert.ok(row.top <= top && bottom <= row.bottom, starts[index]);
  }
  await assertUsable(page);
});

test("the search box and the pages of a member and a cancelled session suit a phone and a desktop", async () => {
  const { sessions } = await server.action("classes_list", { limit: 10 });
  const cancellation = { session: sessions.at(-1).id };
  const { confirm_token } = await server.action("class_cancel", cancellation);
  await server.action("class_cancel", { ...cancellation, confirm_token });

  for (const width of [390, 1280]) {
    const page = await signedIn(browser, server, "/dashboard", { viewport: { width, height: 800 } });
    const check = async (heading) => {
      await page.getByRole("heading", { name: heading, exact: true }).waitFor();
      await page.waitForLoadState();
      await assertUsable(page);
    };
    for (const [typed, found] of [
      ["1001", "Invoice"],
      ["maya", "Members"],
    ]) {
      if (width < 1024) await page.getByRole("button", { name: "Menu" }).click();
      await page.getByLabel("Search the club").fill(typed);
      await page.keyboard.press("Enter");
      await check(found);
    }
    await page.getByRole("link", { name: "Maya Chen" }).click();
    await check("Plan and balance");
    await page.getByRole("link", { name: "Change", exact: true }).first().click();
    await check("Change a link");
    await page.goto(`${server.url}/dashboard/schedule/${cancellation.session}`);
    await check("Restore this session");
  }
});
