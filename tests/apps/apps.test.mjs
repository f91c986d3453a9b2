// The real apps, given the commands that the Connections page shows. None has an account. Start this with run.sh.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setUp } from "../clients/oauth/admin.mjs";
import { install } from "./app.mjs";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run.sh gives this a network with only loopback");

const { server, approve } = await setUp();
const [NAME, url] = ["fencing-office", `${server.url}/api/mcp`];
const SIGN_IN = /http:\/\/localhost:\d+\/oauth\/authorize\?[\w%&=+.~*-]+(?=[^\w%&=+.~*-])/;
const bearer = `Bearer ${server.keys.write}`;
const listing = await fetch(`${server.url}/api/v1/actions`, { headers: { authorization: bearer } });
const TOOLS = (await listing.json()).actions.map(({ name }) => name).sort();

/** Approves the sign-in that a running command asks for. */
async function signIn(t, command) {
  const asked = new URL((await command.prints(SIGN_IN))[0]);
  t.diagnostic(`signs in as ${asked.searchParams.get("client_id")}, for ${asked.searchParams.get("scope")}`);
  await approve(asked, { changes: true });
  await command.succeeds();
}

function assertHasEveryTool(t, names, prefix = "") {
  const ours = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  assert.deepEqual(ours.sort(), TOOLS);
  t.diagnostic(`has all ${TOOLS.length} tools`);
}

test("Claude Code signs in and lists the tools", async (t) => {
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_TELEMETRY: "1", DISABLE_AUTOUPDATER: "1" };
  const claude = await install(t, "@anthropic-ai/claude-code/cli-wrapper.cjs", { env });
  await claude("mcp", "add", "--transport", "http", NAME, url).succeeds();
  await signIn(t, claude.inTerminal("mcp", "login", NAME));
  assert.match(await claude("mcp", "list").succeeds(), /Connected/);

  // It says what it has before it finds that it has no account.
  const session = claude("--print", "hello", "--output-format", "stream-json", "--verbose");
  session.input.end();
  const [opening] = await session.prints(/^.*"subtype":"init".*\n/m);
  assertHasEveryTool(t, JSON.parse(opening).tools, `mcp__${NAME}__`);
});

test("Codex signs in and lists the tools", async (t) => {
  const settings = `check_for_update_on_startup = false
mcp_oauth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
`;
  const codex = await install(t, "@openai/codex/bin/codex.js", { files: { ".codex/config.toml": settings } });
  await signIn(t, codex("mcp", "add", NAME, "--url", url));

  const session = codex("app-server");
  const send = (message) => session.input.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "club-office-tests", version: "1.0.0" } } });
  await session.prints(/"id":1,/);
  send({ method: "initialized" });
  send({ id: 2, method: "mcpServerStatus/list", params: {} });
  const [status] = await session.prints(/^\{"id":2,.*\n/m);
  assertHasEveryTool(t, Object.keys(JSON.parse(status).result.data[0].tools));
});

test("Gemini CLI connects with a key and offers its model the tools", { timeout: 240_000 }, async (t) => {
  // It signs in to a server only from its interactive screen, and shows tools only to its model. This stands in for that.
  const model = createServer().listen(0, "127.0.0.1");
  await once(model, "listening");
  t.after(() => model.close().closeAllConnections());
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
  };
  const gemini = await install(t, "@google/gemini-cli/bundle/gemini.js", {
    env: {
      GEMINI_API_KEY: "none",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GOOGLE_GEMINI_BASE_URL: `http://127.0.0.1:${model.address().port}`,
    },
    files: { ".gemini/settings.json": JSON.stringify(settings) },
  });
  const options = ["--scope", "user", "--trust", "--header", `Authorization: ${bearer}`];
  await gemini("mcp", "add", "--transport", "http", NAME, url, ...options).succeeds();
  assert.match(await gemini("mcp", "list").succeeds(), /Connected/);

  const session = gemini("--model", "gemini-2.5-flash", "--prompt", "hello");
  session.input.end();
  const [request] = await Promise.race([once(model, "request"), session.succeeds().then(assert.fail)]);
  const offered = (await json(request)).tools.flatMap((tool) => tool.functionDeclarations ?? []);
  assertHasEveryTool(
    t,
    offered.map(({ name }) => name),
    `mcp_${NAME}_`,
  );
});
