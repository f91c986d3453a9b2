import assert from "node:assert/strict";
import { after, test } from "node:test";
import { run } from "../support/programs.mjs";
import { startServer } from "../support/server.mjs";

const server = await startServer();
after(server.stop);

async function lint(url, token) {
  const target = ["--cli", url, "--transport", "http", "--header", `Authorization: Bearer ${token}`];
  const { failed, stdout, stderr } = await run("mcp-inspector", [
    ...target,
    "--stored-auth-only",
    "--method",
    "tools/list",
    "--strict",
  ]);
  assert.ok(!failed, stderr);
  assert.doesNotMatch(stderr, /warning|error/i);
  return JSON.parse(stdout).tools.map((tool) => tool.name);
}

test("the inspector finds every club tool's schema portable", async () => {
  assert.ok((await lint(`${server.url}/api/mcp`, server.keys.write)).includes("results_record"));
});

test("the inspector finds every supporter tool's schema portable", async () => {
  const { url, client_id, client_secret } = server.organisation;
  const body = new URLSearchParams({ grant_type: "client_credentials", client_id, client_secret });
  const { access_token } = await (await fetch(`${url}/api/oauth/token`, { method: "POST", body })).json();
  assert.equal((await lint(`${url}/mcp`, access_token)).length, 10);
});
