// What a real browser does to forms: double clicks, Back, reloads, large files, and the picker's script.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

const PAYMENT = "/dashboard/invoices/payments/new";
const LARGE_FILE = { name: "scan.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(9_000_000) };

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startServer({ members: 80 }), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function withoutScripts(path) {
  const context = await browser.newContext({ javaScriptEnabled: false });
  return signedIn(context, server, path);
}

test("a double click and a reload make one key, and show that one", async () => {
  const page = await signedIn(browser, server, "/dashboard/settings/connections");
  const network = await page.context().newCDPSession(page);
  const slow = { offline: false, latency: 400, downloadThroughput: -1, uploadThroughput: -1 };
  await network.send("Network.emulateNetworkConditions", slow);
  let posts = 0;
  page.on("request", (request) => (posts += request.method() === "POST" ? 1 : 0));
  await page.getByRole("textbox", { name: "Name" }).fill("Results sync");

  await button(page, "Create key").evaluate((pressed) => {
    pressed.click();
    setTimeout(() => pressed.click(), 150);
  });

  const shown = page.getByText(/^fo_live_[\w-]{43}$/);
  const key = await shown.innerText();
  await page.reload();
  assert.deepEqual([await shown.innerText(), posts], [key, 3]);
  await page.goto(`${server.url}/dashboard/settings/connections`);
  assert.equal(await page.getByRole("cell", { name: /^Results sync/ }).count(), 1);
});

test("a picker lists matches as you type, and both ways back from the preview keep the form", async () => {
  const page = await signedIn(browser, server, PAYMENT);
  await page.getByRole("searchbox", { name: "Payer" }).pressSequentially("chen");
  await page.getByRole("radio", { name: /^Wei Chen/ }).check();
  await assertUsable(page);
  await page.getByLabel("Amount").fill("twenty");
  await button(page, "Record").click();
  await page.getByRole("alert").waitFor();
  await assertUsable(page);
  assert.equal(await page.locator(":focus").getAttribute("name"), "amount");

  await page.getByLabel("Amount").fill("20");
  await button(page, "Record").click();
  await button(page, "Go back").click();
  assert.equal(await page.getByLabel("Amount").inputValue(), "20");
  assert.ok(await page.getByRole("radio", { name: /^Wei Chen/ }).isChecked());

  await page.goto(server.url + PAYMENT);
  await page.getByRole("searchbox", { name: "Payer" }).pressSequentially("chen");
  await page.getByRole("radio", { name: /^Wei Chen/ }).check();
  await page.getByLabel("Amount").fill("35");
  await button(page, "Record").click();
  await button(page, "Confirm").waitFor();
  await page.goBack();
  await page.getByRole("radio", { name: /^Wei Chen/, checked: true }).waitFor();
  assert.equal(await page.getByLabel("Amount").inputValue(), "35");
});

test("an old tab shows the difference", async () => {
  const page = await signedIn(browser, server, "/dashboard/members");
  await page.getByRole("link", { name: "Alex Rivera" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Phone").fill("+1 201 555 0199");
  const change = { member: "Alex Rivera", usa_fencing_id: "100200300" };
  await server.action("member_save", {
    ...change,
    confirm_token: (await server.action("member_save", change)).confirm_token,
  });

  await button(page, "Save").click();

  await page.getByRole("alert").getByText("100200300").waitFor();
  await assertUsable(page);
  assert.equal(await page.getByLabel("Phone").inputValue(), "+1 201 555 0199");
});

test("a file of 9 MB is refused beside its field, with or without the script", async () => {
  for (const page of [await signedIn(browser, server, "/dashboard/files"), await withoutScripts("/dashboard/files")]) {
    await page.locator("input[type=file]").setInputFiles(LARGE_FILE);
    await button(page, "Upload").click();
    assert.match(await page.locator("label").getByRole("alert").innerText(), /too large/);
  }
});

test("without JavaScript a picker's matches come with the form", async () => {
  const page = await withoutScripts(PAYMENT);
  await page.getByRole("searchbox", { name: "Payer" }).fill("chen");
  await page.getByLabel("Amount").fill("20");
  await page.keyboard.press("Enter");
  await page.getByRole("radio", { name: /^Wei Chen/ }).check();
  await button(page, "Record").click();
  await page.getByRole("heading", { name: /\$20\.00.*Wei Chen/ }).waitFor();
});
