// The consent and Connections pages in a real browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { assertUsable, docsImage } from "../support/browser.mjs";
import { setUp } from "./admin.mjs";

const { apis, callback, register, server, signIn } = await setUp();

async function authorizeUrl(issuer, client_name, redirect_uri) {
  const { client_id } = await register(issuer, { client_name, redirect_uris: [redirect_uri] });
  const pkce = { code_challenge: "c".repeat(43), code_challenge_method: "S256" };
  const query = new URLSearchParams({ response_type: "code", client_id, redirect_uri, scope: "read write", ...pkce });
  return `${issuer}/oauth/authorize?${query}`;
}

async function serve(t, handler) {
  const site = createServer(handler).listen(0, "127.0.0.1");
  await once(site, "listening");
  t.after(() => site.close());
  return `http://127.0.0.1:${site.address().port}/`;
}

for (const api of apis) {
  test(`the ${api.name} consent page is usable, whatever the app is called`, async () => {
    const url = await authorizeUrl(api.issuer, "Club Stats", "https://clubstats.example.com/oauth/callback");
    const page = await signIn(url, { viewport: { width: 720, height: 740 } });
    await assertUsable(page);
    if (api.name === "club") await docsImage(page, "consent");

    const name = `<img/src=x/onerror=alert(1)>${"W".repeat(32)}`;
    await page.goto(await authorizeUrl(api.issuer, name, callback));
    assert.ok((await page.locator("main").innerText()).includes(name));
    await assertUsable(page);
  });
}

test("Deny works by keyboard, through an app that redirects again", async (t) => {
  const relay = await serve(t, (request, response) =>
    response.writeHead(302, { location: `${callback}${request.url.slice(1)}` }).end(),
  );
  const page = await signIn(await authorizeUrl(server.url, "Relay", relay));
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL((at) => at.href.startsWith(callback));
  assert.equal(new URL(page.url()).searchParams.get("error"), "access_denied");
});

test("the consent page cannot be framed", async (t) => {
  const url = await authorizeUrl(server.url, "Framer", callback);
  const page = await signIn(url);
  const framer = await serve(t, (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${url}"></iframe>`),
  );
  const refusal = page.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
  // Under this name the frame is same-site, so it would be signed in.
  await page.goto(framer.replace("127.0.0.1", "localhost"));
  await refusal;
  assert.equal(await page.frames()[1].getByRole("button", { name: "Allow" }).count(), 0);
});

test("Connections is usable, and makes and revokes a key", async () => {
  const page = await signIn(`${server.url}/dashboard/members?settings=connections`);
  for (const app of await page.locator("main summary").all()) await app.click();
  await assertUsable(page);

  await page.getByRole("textbox", { name: "Name" }).fill("Results sync");
  await page.getByRole("button", { name: "Create key" }).click();
  const key = await page.getByText(/^fo_live_[\w-]{43}$/).innerText();
  await assertUsable(page);
  assert.ok((await server.action("groups_list", {}, key)).total > 0);

  await page.getByRole("link", { name: "Done" }).click();
  await page.getByRole("row", { name: "Results sync" }).getByRole("button", { name: "Revoke" }).click();
  await page.getByText("is revoked").waitFor();
  assert.equal((await server.action("groups_list", {}, key)).status, 401);
});
