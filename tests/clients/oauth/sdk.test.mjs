// The official clients, given only the URL: they discover, register, sign in, call a tool and refresh.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { setUp } from "./admin.mjs";

const { apis, approve, callback, revoke } = await setUp();

const SDKS = {
  "TypeScript SDK 1": {
    Client,
    StreamableHTTPClientTransport,
    UnauthorizedError,
    answer: (landed) => landed.searchParams.get("code"),
  },
  "TypeScript SDK 2": { ...v2, answer: (landed) => landed.searchParams },
};

function memoryProvider() {
  const saved = { visits: [] };
  const keep = (name) => (value) => {
    saved[name] = value;
  };
  return {
    saved,
    redirectUrl: callback,
    clientMetadata: { client_name: "SDK test", redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: keep("client"),
    tokens: () => saved.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: (url) => saved.visits.push(url),
  };
}

for (const api of apis) {
  for (const [name, sdk] of Object.entries(SDKS)) {
    test(`${name} connects to the ${api.name} API from its URL`, async () => {
      const authProvider = memoryProvider();
      const { saved } = authProvider;
      const transport = () => new sdk.StreamableHTTPClientTransport(new URL(api.url), { authProvider });
      const newClient = () => new sdk.Client({ name: "oauth-test", version: "1.0.0" });

      const first = transport();
      await assert.rejects(newClient().connect(first), sdk.UnauthorizedError);
      await first.finishAuth(sdk.answer(await approve(saved.visits[0])));

      const client = newClient();
      await client.connect(transport());
      const call = async () => JSON.stringify((await client.callTool({ name: api.tool })).structuredContent);
      assert.match(await call(), api.says);

      const old = saved.tokens;
      await revoke(api.issuer, old.access_token);
      assert.match(await call(), api.says);
      assert.notEqual(saved.tokens.refresh_token, old.refresh_token);
      assert.equal(saved.visits.length, 1);
      await client.close();
    });
  }

  test(`the Python SDK connects to the ${api.name} API from its URL`, { timeout: 120_000 }, async (t) => {
    const script = [join(import.meta.dirname, "client.py"), api.url, api.tool];
    const python = spawn(process.env.PYTHON ?? "python3", script, { stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => python.kill());
    const exited = once(python, "exit");
    const events = [];
    for await (const line of createInterface(python.stdout)) {
      events.push(JSON.parse(line));
      if (events.at(-1).open) await approve(events.at(-1).open);
    }
    assert.deepEqual(await exited, [0, null]);
    assert.deepEqual(events.flatMap(Object.keys), ["open", "result", "result", "rotated"]);
    for (const { result } of events.slice(1, 3)) assert.match(JSON.stringify(result), api.says);
    assert.equal(events[3].rotated, true);
  });
}
