import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startServer } from "../support/server.mjs";

const server = await startServer();
after(server.stop);

const info = { name: "club-office-tests", version: "1.0.0" };
const pinned = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const automatic = { versionNegotiation: { mode: "auto" } };
const clients = [
  ["SDK 1", new FirstClient(info), FirstTransport, "2025-11-25"],
  ["SDK 2 with a handshake", new Client(info), StreamableHTTPClientTransport, "2025-11-25"],
  ["SDK 2 pinned", new Client(info, pinned), StreamableHTTPClientTransport, "2026-07-28"],
  ["SDK 2 negotiating", new Client(info, automatic), StreamableHTTPClientTransport, "2026-07-28"],
];

for (const [name, client, Transport, version] of clients) {
  test(`${name} finds Maya and adds her to a group, in ${version}`, async (t) => {
    const requestInit = { headers: { authorization: `Bearer ${server.keys.write}` } };
    const transport = new Transport(new URL("/api/mcp", server.url), { requestInit });
    await client.connect(transport);
    t.after(() => client.close());
    assert.equal(transport.protocolVersion, version);
    const call = async (tool, args) => (await client.callTool({ name: tool, arguments: args })).structuredContent;
    const confirmed = async (tool, args, { confirm_token }) => call(tool, { ...args, confirm_token });
    await confirmed("group_save", { name }, await call("group_save", { name }));

    const { tools } = await client.listTools();
    assert.ok(tools.some((tool) => tool.name === "group_add_members"));
    const [maya] = (await call("members_search", { query: "maya chen" })).members;
    const inGroup = async () => (await server.action("member_get", { member: maya.id })).groups.includes(name);
    const args = { group: name, member_ids: [maya.id] };

    const previewed = await call("group_add_members", args);
    assert.deepEqual([previewed.preview.details, await inGroup()], [["Maya Chen"], false]);
    assert.equal((await confirmed("group_add_members", args, previewed)).changed, true);
    assert.equal(await inGroup(), true);

    const refused = await client.callTool({ name: "group_add_members", arguments: { ...args, group: "Adluts" } });
    assert.match(refused.content[0].text, /No group called "Adluts"/);
    const file = await client.callTool({ name: "file_get", arguments: { file: "club-rules.md" } });
    assert.match(file.content[1].resource.text, /^# Club rules/);
  });
}
