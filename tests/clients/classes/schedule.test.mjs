import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, launchBrowser } from "../support/browser.mjs";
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
  await press("Check in");
  await page.getByText("Zoë Müller is checked in.").waitFor();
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
