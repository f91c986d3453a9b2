// Two judges of the standards: oauth4webapi, and the MCP conformance suite's authorization scenarios.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import * as oauth from "oauth4webapi";
import { setUp } from "./admin.mjs";

const { apis, approve, callback, register, server } = await setUp();
const LOOPBACK = { [oauth.allowInsecureRequests]: true };
const CONFORMANCE = fileURLToPath(import.meta.resolve("@modelcontextprotocol/conformance/dist/index.js"));
const METHODS = {
  none: oauth.None,
  client_secret_post: oauth.ClientSecretPost,
  client_secret_basic: oauth.ClientSecretBasic,
};

async function discover(url) {
  const resource = new URL(url);
  const described = await oauth.resourceDiscoveryRequest(resource, LOOPBACK);
  const issuer = new URL((await oauth.processResourceDiscoveryResponse(resource, described)).authorization_servers[0]);
  const metadata = await oauth.discoveryRequest(issuer, { ...LOOPBACK, algorithm: "oauth2" });
  return oauth.processDiscoveryResponse(issuer, metadata);
}

function ping(url, token) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const headers = new Headers({ "content-type": "application/json" });
  return oauth.protectedResourceRequest(token, "POST", new URL(url), headers, body, LOOPBACK);
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

for (const api of apis) {
  for (const [method, authentication] of Object.entries(METHODS)) {
    test(`oauth4webapi signs in to the ${api.name} API with ${method}, refreshes and signs out`, async () => {
      const as = await discover(api.url);
      const metadata = { client_name: "Strict", redirect_uris: [callback], token_endpoint_auth_method: method };
      const registered = await oauth.dynamicClientRegistrationRequest(as, metadata, LOOPBACK);
      const client = await oauth.processDynamicClientRegistrationResponse(registered);
      const auth = authentication(client.client_secret);

      const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
      const query = new URLSearchParams({
        response_type: "code",
        client_id: client.client_id,
        redirect_uri: callback,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        scope: as.scopes_supported.join(" "),
        resource: api.url,
        state,
      });
      const landed = await approve(`${as.authorization_endpoint}?${query}`, { changes: api.name === "club" });
      const answer = oauth.validateAuthResponse(as, client, landed, state);
      const swap = await oauth.authorizationCodeGrantRequest(as, client, auth, answer, callback, verifier, LOOPBACK);
      const first = await oauth.processAuthorizationCodeResponse(as, client, swap);
      assert.deepEqual(first.scope.split(" ").sort(), as.scopes_supported.toSorted());

      const refresh = async (token) => {
        const reply = await oauth.refreshTokenGrantRequest(as, client, auth, token, LOOPBACK);
        return oauth.processRefreshTokenResponse(as, client, reply);
      };
      const second = await refresh(first.refresh_token);
      assert.equal((await ping(api.url, second.access_token)).status, 200);
      await assert.rejects(ping(api.url, first.access_token), oauth.WWWAuthenticateChallengeError);

      const signedOut = await oauth.revocationRequest(as, client, oauth.None(), second.refresh_token, LOOPBACK);
      await oauth.processRevocationResponse(signedOut);
      await assert.rejects(refresh(second.refresh_token), { error: "invalid_grant" });
    });
  }

  test(`the ${api.name} API passes the conformance suite's authorization scenarios`, async (t) => {
    const [port, results] = await Promise.all([freePort(), mkdtemp(join(tmpdir(), "conformance-"))]);
    const { client_id } = await register(api.issuer, { redirect_uris: ["http://127.0.0.1/callback"] });
    const flags = ["--url", api.issuer, "--client-id", client_id, "--resource", api.url, "-p", port, "-o", results];
    const suite = spawn(process.execPath, [CONFORMANCE, "authorization", ...flags.map(String)], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    t.after(() => suite.kill());
    t.after(() => rm(results, { recursive: true }));
    const exited = once(suite, "exit");
    for await (const line of createInterface(suite.stdout)) {
      if (line.startsWith(`${api.issuer}/oauth/authorize`)) await approve(line);
    }

    const files = (await readdir(results, { recursive: true })).filter((file) => file.endsWith("checks.json"));
    const texts = await Promise.all(files.map((file) => readFile(join(results, file), "utf8")));
    const checks = texts.flatMap((text) => JSON.parse(text));
    assert.deepEqual(Object.fromEntries(checks.map(({ id, status, errorMessage }) => [id, errorMessage ?? status])), {
      "authorization-server-metadata": "SUCCESS",
      "authorization-server-metadata-cimd": "SUCCESS",
      "authorization-code-grant": "SUCCESS",
    });
    assert.deepEqual(await exited, [0, null]);
  });
}

test("oauth4webapi gets an integration's token", async () => {
  const { url, client_id, client_secret } = server.organisation;
  const [as, auth] = [await discover(`${url}/mcp`), oauth.ClientSecretBasic(client_secret)];
  const reply = await oauth.clientCredentialsGrantRequest(as, { client_id }, auth, { scope: "read:clubs" }, LOOPBACK);
  const tokens = await oauth.processClientCredentialsResponse(as, { client_id }, reply);
  assert.equal(tokens.scope, "read:clubs");
  assert.equal((await ping(`${url}/mcp`, tokens.access_token)).status, 200);
});
