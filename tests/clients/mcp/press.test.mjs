// A connected app's mail waits for a person: on the card, at the client's question, or on the approval page.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { setUp } from "../oauth/admin.mjs";
import { assertUsable } from "../support/browser.mjs";
import { openCard } from "./card-page.mjs";

const { server, browser, signIn, approve, register, callback } = await setUp();
const MODERN = { mode: { pin: "2026-07-28" } };

/** The access token of a new connection that may make changes. */
async function connect() {
  const { client_id } = await register(server.url, { client_name: "Helper", redirect_uris: [callback] });
  const code_verifier = randomBytes(32).toString("base64url");
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const request = { response_type: "code", client_id, code_challenge, code_challenge_method: "S256", scope: "write" };
  const landed = await approve(`${server.url}/oauth/authorize?${new URLSearchParams(request)}`, { changes: true });
  const grant = { grant_type: "authorization_code", client_id, code_verifier, code: landed.searchParams.get("code") };
  const reply = await fetch(`${server.url}/api/oauth/token`, { method: "POST", body: new URLSearchParams(grant) });
  return (await reply.json()).access_token;
}

const letter = (subject) => ({ match: { query: "Zoë Müller" }, subject, body: "Bring a mask.\nAnd a glove." });
const timesSent = async (subject) =>
  (await server.action("messages_list")).messages.filter((message) => message.subject === subject).length;

async function assertTokenAloneFails(client, args, { structuredContent: { confirm_token } }) {
  const refused = await client.callTool({ name: "message_send", arguments: { ...args, confirm_token } });
  assert.match(refused.content[0].text, /A person must agree/);
  assert.equal(await timesSent(args.subject), 0);
}

for (const [era, versionNegotiation] of [["a handshake"], ["2026-07-28", MODERN]]) {
  test(`with ${era}, one tap on the card sends what the model could not`, async (t) => {
    const args = letter(`Card, ${era}`);
    const options = { server, browser, key: await connect(), versionNegotiation };
    const { button, says, client, result, seen } = await openCard(t, "message_send", args, options);
    await says("Nothing changes until you confirm.");
    await assertTokenAloneFails(client, args, result);

    await button("Confirm").click();
    await says("The change was made.");
    assert.deepEqual([await timesSent(args.subject), seen.links], [1, []]);
    assert.ok(!seen.told.join().includes(seen.calls[0].arguments.confirm_token));
  });
}

test("where the host drops _meta, the card leads to the approval page, which shows the mail as written", async (t) => {
  const args = letter("Page");
  const options = { server, browser, key: await connect(), passOn: ({ _meta, ...rest }) => rest };
  const { button, says, seen } = await openCard(t, "message_send", args, options);
  await button("Open the approval page").click();
  await button("Confirm").click();
  await says("It is not approved yet.");

  const page = await signIn(`${server.url}/dashboard/approvals`);
  await assertUsable(page);
  await page
    .getByRole("row", { name: /Waiting/ })
    .getByRole("link")
    .click();
  await page.waitForURL(seen.links[0]);
  assert.match(await page.getByRole("listitem").filter({ hasText: "a mask" }).innerText(), /a mask\.\nAnd a glove/);
  await assertUsable(page);
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("Go back to the app").waitFor();
  assert.equal(await timesSent("Page"), 0);

  await button("Confirm").click();
  await says("The change was made.");
  await page.reload();
  await page.getByText("The change was made.").waitFor();
  assert.equal(await timesSent("Page"), 1);
});

test("the official client is asked, and only its user's yes sends", async (t) => {
  const options = { capabilities: { elicitation: {} }, versionNegotiation: MODERN };
  const client = new Client({ name: "club-office-tests", version: "1.0.0" }, options);
  const answers = [{ action: "decline" }, { action: "accept", content: { approve: true } }];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    assert.match(params.message, /Bring a mask\.\nAnd a glove\./);
    return answers.shift();
  });
  const requestInit = { headers: { authorization: `Bearer ${await connect()}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", server.url), { requestInit }));
  t.after(() => client.close());
  const call = { name: "message_send", arguments: letter("Question") };

  const declined = await client.callTool(call);
  assert.match(declined.structuredContent.approvalUrl, /\/approvals\//);
  await assertTokenAloneFails(client, call.arguments, declined);

  assert.equal((await client.callTool(call)).structuredContent.changed, true);
  assert.deepEqual([await timesSent("Question"), answers], [1, []]);
});
