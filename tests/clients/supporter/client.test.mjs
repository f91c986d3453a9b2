// The official client, given nothing but an organisation's URL.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { launchBrowser } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";
import { signIn } from "./sign-in.mjs";

let server;
before(async () => {
  server = await startServer();
});
after(() => server.stop());

const transport = (authProvider) =>
  new StreamableHTTPClientTransport(new URL("/mcp", server.organisation.url), { authProvider });

async function connect(provider, options) {
  const client = new Client({ name: "tests", version: "1.0.0" }, options);
  await client.connect(transport(provider));
  return client;
}

async function assertPagesAddUp(client) {
  assert.equal((await client.listTools()).tools.length, 10);
  const donations = [];
  let page;
  do {
    const args = { limit: 40, cursor: page?.next_cursor };
    page = (await client.callTool({ name: "list_donations", arguments: args })).structuredContent;
    donations.push(...page.items);
  } while (page.next_cursor !== null);

  const sum = (currency) =>
    donations.filter((item) => item.currency === currency).reduce((cents, item) => cents + item.amount_cents, 0);
  assert.ok(donations.length >= 300);
  assert.equal(new Set(donations.map((item) => item.id.id)).size, page.summary.count);
  assert.equal(donations.length, page.summary.count);
  assert.deepEqual([sum("GBP"), sum("EUR")], [page.summary.sum_cents, page.summary.other_currencies[0].sum_cents]);
}

/** An app that has never met this server, and keeps what it learns in memory. */
function newApp(redirectUrl) {
  const app = {
    redirectUrl,
    clientMetadata: { client_name: "Desk assistant", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    redirectToAuthorization: (url) => Object.assign(app, { consentUrl: url.href }),
  };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    let kept;
    app[name] = () => kept;
    app[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => {
      kept = value;
    };
  }
  return app;
}

for (const mode of ["legacy", "auto"]) {
  test(`with client credentials and ${mode} negotiation, the pages add up to the summary`, async (t) => {
    const { url, client_id: clientId, client_secret: clientSecret } = server.organisation;
    const provider = new ClientCredentialsProvider({ clientId, clientSecret, expectedIssuer: url });
    const client = await connect(provider, { versionNegotiation: { mode } });
    t.after(() => client.close());
    await assertPagesAddUp(client);
  });
}

test("by consent the pages add up too, until an admin revokes the app", async (t) => {
  const callback = createServer((_, response) => response.end("Connected")).listen(0, "127.0.0.1");
  await once(callback, "listening");
  t.after(() => callback.close());
  const browser = await launchBrowser();
  t.after(() => browser.close());

  const app = newApp(`http://127.0.0.1:${callback.address().port}/callback`);
  const first = transport(app);
  await assert.rejects(new Client({ name: "tests", version: "1.0.0" }).connect(first), UnauthorizedError);
  const page = await signIn(browser, app.consentUrl, server.admin);
  await page.getByRole("button", { name: "Authorize" }).click();
  await page.waitForURL(`${app.redirectUrl}*`);
  await first.finishAuth(new URL(page.url()).searchParams);

  const client = await connect(app);
  t.after(() => client.close());
  await assertPagesAddUp(client);

  await page.goto(`${server.organisation.url}/admin/integrations`);
  await page.getByRole("row", { name: "Desk assistant" }).getByRole("button", { name: "Revoke" }).click();
  await page.getByText("Revoked Desk assistant.").waitFor();
  const headers = { authorization: `Bearer ${app.tokens().access_token}`, "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  assert.equal((await fetch(`${server.organisation.url}/mcp`, { method: "POST", headers, body })).status, 401);
});
