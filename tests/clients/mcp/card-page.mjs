// An AI app's page in Chromium, showing the card for one call.

import assert from "node:assert/strict";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { build } from "rolldown";

const bundling = { input: join(import.meta.dirname, "card-host.mjs"), platform: "browser", write: false };
const host = await build({ ...bundling, output: { format: "iife" } });
const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

/** Calls a tool as a model would, and shows its card. `passOn` is what the host lets through to it. */
export async function openCard(
  t,
  name,
  args,
  { server, browser, key, passOn = (result) => result, versionNegotiation },
) {
  const client = new Client({ name: "test-host", version: "1.0.0" }, { capabilities, versionNegotiation });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", server.url), { requestInit }));
  const { uri } = (await client.listResources()).resources[0];
  const [{ text: html }] = (await client.readResource({ uri })).contents;
  const result = await client.callTool({ name, arguments: args });

  const page = await browser.newPage({ deviceScaleFactor: 2 });
  const seen = { calls: [], links: [], told: [], requests: [], errors: [] };
  const outage = { calls: 0 };
  page.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error));
  page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
  t.after(async () => {
    await Promise.all([page.close(), client.close()]);
    assert.deepEqual([seen.requests, seen.errors], [[], []]);
  });
  await page.exposeFunction("callTool", async (call) => {
    seen.calls.push(call);
    if (outage.calls-- > 0) throw new Error("offline");
    return passOn(await client.callTool(call));
  });
  await page.exposeFunction("openLink", ({ url }) => seen.links.push(url) && {});
  await page.exposeFunction("tellModel", ({ content }) => seen.told.push(content[0].text) && {});
  await page.setContent('<iframe title="Card" sandbox="allow-scripts" width="520" style="border: 0"></iframe>');
  await page.addScriptTag({ content: host.output[0].code });
  await page.evaluate((shown) => globalThis.showCard(shown), { html, args, result: passOn(result) });

  const card = page.mainFrame().childFrames()[0];
  const button = (label) => card.getByRole("button", { name: label });
  // A round trip through the host also lets the card's earlier messages arrive.
  const says = async (text) => {
    await card.getByText(text).waitFor();
    await page.evaluate(() => globalThis.bridge.teardownResource({}));
  };
  return { page, card, button, says, seen, outage, result, client };
}
