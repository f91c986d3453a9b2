// An admin at a real browser, and an app's callback for the browser to come back to.

import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { launchBrowser } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

/** Starts the server, the browser and the callback for one file of tests. */
export async function setUp() {
  const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  const app = createServer((_, response) => response.end("Connected")).listen(0, "127.0.0.1");
  await once(app, "listening");
  after(async () => {
    await browser.close();
    app.close();
    await server.stop();
  });

  /** Opens a URL in a fresh profile, and signs in. */
  const signIn = async (url, options = {}) => {
    const page = await browser.newPage(options);
    await page.goto(String(url));
    await page.getByLabel("Email").fill(server.admin.email);
    await page.getByLabel("Password").fill(server.admin.password);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.waitForURL((at) => at.pathname !== "/sign-in");
    return page;
  };

  /** Signs in and says yes without JavaScript, and returns where the browser ends up. */
  const approve = async (url, { changes = false } = {}) => {
    const page = await signIn(url, { javaScriptEnabled: false });
    if (changes) await page.getByLabel("Make changes too").check();
    await page.getByRole("button", { name: /^(Allow|Authorize)$/ }).click();
    await page.waitForURL((at) => at.searchParams.has("code"));
    const landed = new URL(page.url());
    await page.close();
    return landed;
  };

  const post = (issuer, path, body) =>
    fetch(`${issuer}/api/oauth/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    }).then((reply) => reply.json());

  return {
    server,
    browser,
    signIn,
    approve,
    register: (issuer, metadata) => post(issuer, "register", metadata),
    revoke: (issuer, token) => post(issuer, "revoke", { token }),
    callback: `http://127.0.0.1:${app.address().port}/callback`,
    apis: [
      { name: "club", issuer: server.url, url: `${server.url}/api/mcp`, tool: "club_summary", says: /Hudson/ },
      {
        name: "supporter",
        issuer: server.organisation.url,
        url: `${server.organisation.url}/mcp`,
        tool: "get_organisation",
        says: /riverside/,
      },
    ],
  };
}
