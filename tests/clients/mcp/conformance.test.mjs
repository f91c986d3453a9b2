import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { run } from "../support/programs.mjs";
import { startServer } from "../support/server.mjs";

// The scenarios that need none of the suite's own fixture tools.
const SCENARIOS = {
  "2025-11-25": [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
  ],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
  ],
};
// These checks call such a tool all the same, and fail as "not testable".
const NEED_FIXTURES = {
  "server-stateless": [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ],
};

const server = await startServer();
const upstream = new URL(server.url);

// The suite sends no token, so this adds one. A Host other than its own passes unchanged.
const proxy = createServer((incoming, outgoing) => {
  const host = incoming.headers.host === ownHost ? upstream.host : incoming.headers.host;
  const headers = { ...incoming.headers, host, authorization: `Bearer ${server.keys.write}` };
  const options = { host: "127.0.0.1", port: upstream.port, path: incoming.url, method: incoming.method, headers };
  const forwarded = request(options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
  incoming.pipe(forwarded);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const ownHost = `127.0.0.1:${proxy.address().port}`;
after(() => {
  proxy.close();
  return server.stop();
});

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`conformance: ${scenario} in ${version}`, async () => {
      const args = ["server", "--url", `http://${ownHost}/api/mcp`, "--scenario", scenario, "--spec-version", version];
      const { stdout, stderr } = await run("conformance", args);
      const report = stripVTControlCharacters(stdout + stderr);
      const faults = [...report.matchAll(/\[([\w-]+) *\] (?:FAILURE|WARNING)/g)].map(([, check]) => check);
      const expected = NEED_FIXTURES[scenario] ?? [];
      assert.deepEqual(faults, expected, report);
      assert.match(report, new RegExp(`Passed: [1-9]\\d*/\\d+, ${expected.length} failed, 0 warnings`));
    });
  }
}
