import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, launchBrowser } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

let server;
let browser;
let page;

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  page = await browser.newPage();
  await page.goto(`${server.url}/sign-in`);
  await page.getByLabel("Email").fill(server.admin.email);
  await page.getByLabel("Password").fill(server.admin.password);
  await press("Sign in");
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

const press = (name) => page.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("main").getByRole("link", { name }).first().click();

async function arriveAt(heading) {
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
  await page.waitForLoadState();
  await assertUsable(page);
}

async function assertPrintsUnder(club) {
  await page.evaluate(() => addEventListener("beforeprint", () => document.body.setAttribute("data-printed", "")));
  await press("Print");
  await page.locator("body[data-printed]").waitFor();
  await page.emulateMedia({ media: "print" });
  const printed = await page.locator("body").innerText();
  assert.ok(printed.startsWith(club) || printed.includes(`\n${club}\n`), printed);
  assert.ok(printed.includes("Left to pay") && !printed.includes("Club Office"), printed);
  assert.equal(await page.getByRole("link").or(page.getByRole("button")).or(page.getByRole("textbox")).count(), 0);
  await page.emulateMedia({ media: "screen" });
}

test("a treasurer records a check for an overdue invoice, and prints the payer's copy", async () => {
  const [overdue] = (await server.action("invoices_list", { status: "overdue" })).invoices;
  await page.goto(`${server.url}/dashboard/invoices?status=overdue`);
  await arriveAt("Invoices");
  await follow(overdue.number);
  await arriveAt(overdue.number);

  await page.getByLabel("Amount (USD)").fill("20");
  await press("Record");
  await arriveAt("Record a payment");
  await press("Confirm");
  await page.getByText("Payment recorded.").waitFor();
  const { payments } = await server.action("payments_list", { invoice: overdue.id });
  assert.deepEqual(
    payments.map(({ amountCents, method }) => [amountCents, method]),
    [[2000, "check"]],
  );

  const { name: club } = await server.action("club_summary");
  await assertPrintsUnder(club);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await press("Copy the link");
  await page.getByText("Copied.").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), new RegExp(`^${server.url}/pay/\\S+$`));

  await follow("Payer’s copy");
  await page.waitForURL(/\/pay\//);
  await arriveAt(overdue.number);
  await assertPrintsUnder(club);
  await follow("Your invoices");
  await arriveAt("Your invoices");
});

test("the other money pages are accessible and fit a phone", async () => {
  const [payment] = (await server.action("payments_list")).payments;
  for (const [path, heading] of [
    ["invoices/new", "New invoice"],
    ["invoices/payments", "Payments"],
    ["invoices/payments/new", "Record a payment"],
    [`invoices/payments/${payment.id}`, "Payment of"],
    ["settings/payments", "Payments"],
    ["settings/plans", "Plans"],
  ]) {
    await page.goto(`${server.url}/dashboard/${path}`);
    await arriveAt(heading);
  }
  await follow("Monthly");
  await arriveAt("Monthly");
});
