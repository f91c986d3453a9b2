// Follows the site's own links, and holds one page of each kind to what every page must pass.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertUsable, docsImage, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startServer({ members: 80 }), launchBrowser()]);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

/** Returns a check of the page as it stands, and of all that it has asked for since the last check. */
async function watch(page) {
  const { origin } = new URL(page.url());
  const faults = [];
  await page.route(
    (url) => url.origin !== origin,
    (route) => {
      faults.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  return async () => {
    await page.waitForLoadState();
    assert.deepEqual(faults, [], page.url());
    assert.equal(await page.locator("img[onerror]").count(), 0, page.url());
    await assertUsable(page);
  };
}

/** Only ids hold a digit or an underscore. A rare one with neither costs one more visit. */
const patternOf = (url) => new URL(url).pathname.replace(/[^/]*[\d_][^/]*/g, "{id}");

/** Returns the patterns of the pages that it checked. Downloads are left out. */
async function crawl(page, check) {
  const { origin } = new URL(page.url());
  const found = new Map([[patternOf(page.url()), page.url()]]);
  const [checked, broken] = [[], []];
  for (const [pattern, url] of found) {
    const reply = await page.request.get(url, { maxRedirects: 0 });
    if (reply.status() >= 400) broken.push(`${url} answers ${reply.status()}`);
    if (!reply.ok() || !reply.headers()["content-type"]?.startsWith("text/html")) continue;
    await page.goto(url);
    await check();
    checked.push(pattern);
    for (const link of await page.locator("a[href]").evaluateAll((links) => links.map(({ href }) => href))) {
      if (link.startsWith(`${origin}/`) && !found.has(patternOf(link))) found.set(patternOf(link), link);
    }
  }
  assert.deepEqual(broken, [], `beside ${checked.length} pages that passed: ${broken.join(", ")}`);
  return checked;
}

function assertReached(checked, wanted) {
  const missed = wanted.filter((pattern) => !checked.includes(pattern));
  assert.deepEqual(missed, [], `reached only ${checked.join(" ")}`);
}

async function press(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).first().click()]);
}

test("every page of a club is usable, and asks nothing of another site", async () => {
  const page = await signedIn(browser, server, "/dashboard");
  await page.setViewportSize({ width: 1280, height: 810 });
  await docsImage(page, "dashboard");
  const check = await watch(page);

  // It sorts first, so the crawl opens this member's pages.
  await page.goto(`${server.url}/dashboard/members/new`);
  await page.getByLabel("Name", { exact: true }).fill(`A ${MARKUP}`);
  await press(page, "Save");
  await check();
  await press(page, "Confirm");
  assert.equal(await page.locator("h1").innerText(), `A ${MARKUP}`);

  await page.goto(`${server.url}/dashboard`);
  const deepest = ["members/{id}/edit", "groups/{id}", "schedule/{id}/door", "invoices/{id}", "files/{id}"];
  assertReached(
    await crawl(page, check),
    deepest.map((path) => `/dashboard/${path}`),
  );
});

test("every page of an organisation is usable, and asks nothing of another site", async () => {
  const page = await signedIn(browser, { ...server, url: server.organisation.url }, "/admin");
  const deepest = ["/admin/clubs/{id}/memberships/{id}", "/admin/donations/{id}", "/admin/settings/admins"];
  assertReached(await crawl(page, await watch(page)), deepest);
});

test("so are the pages that no link leads to", async () => {
  const page = await signedIn(browser, server, "/dashboard/settings/assistant");
  const check = await watch(page);
  await page.getByRole("checkbox", { name: "Deletes or cancels" }).check();
  await press(page, "Save rules");
  await page.goto((await server.action("group_delete", { group: "Volunteers" })).approvalUrl);
  await check();
  await press(page, "Approve");
  await page.getByText("Approved.").waitFor();

  await page.goto(`${server.url}/dashboard/settings/account`);
  await press(page, "Set up");
  await check();

  await press(page, "Sign out");
  assertReached(await crawl(page, check), ["/sign-in", "/reset"]);
  await page.goto(`${server.url}/sign-in/code`);
  await check();
});
