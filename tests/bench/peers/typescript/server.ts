// The benchmark's TypeScript peer: the official SDK's low-level server, bundled.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { DynamoDBClient, GetItemCommand, paginateQuery, UpdateItemCommand } from "@aws-sdk/client-dynamodb";
import { Server, type Tool, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";

export type HttpEvent = { rawPath: string; headers: Record<string, string>; body: string };
export type HttpReply = { statusCode: number; headers?: Record<string, string>; body?: string };

const client = new DynamoDBClient();
const prefix = process.env.TABLE_PREFIX;
const tools: Tool[] = JSON.parse(readFileSync(process.env.TOOLS_FILE ?? "", "utf8"));

async function get(table: string, pk: string, sk: string): Promise<{ tenant: string } | undefined> {
  const Key = { pk: { S: pk }, sk: { S: sk } };
  const { Item } = await client.send(new GetItemCommand({ TableName: `${prefix}-${table}`, Key, ConsistentRead: true }));
  return Item?.doc?.S ? JSON.parse(Item.doc.S) : undefined;
}

async function count(key: string): Promise<number> {
  const { Attributes } = await client.send(
    new UpdateItemCommand({
      TableName: `${prefix}-transient`,
      Key: { pk: { S: `typescript#${key}` }, sk: { S: String(Math.floor(Date.now() / 60_000)) } },
      UpdateExpression: "ADD tally :one",
      ExpressionAttributeValues: { ":one": { N: "1" } },
      ReturnValues: "UPDATED_NEW",
    }),
  );
  return Number(Attributes?.tally?.N);
}

async function search(club: string, query: string): Promise<{ total: number; members: unknown[] }> {
  const input = {
    TableName: `${prefix}-data`,
    ConsistentRead: true,
    KeyConditionExpression: "pk = :club AND begins_with(sk, :members)",
    FilterExpression: "contains(doc, :query)",
    ExpressionAttributeValues: { ":club": { S: club }, ":members": { S: "roster#member#" }, ":query": { S: query } },
  };
  const found: string[] = [];
  for await (const page of paginateQuery({ client }, input)) {
    found.push(...(page.Items ?? []).map((item) => item.doc?.S ?? "{}"));
  }
  return { total: found.length, members: found.slice(0, 25).map((doc) => JSON.parse(doc)) };
}

export async function handler(event: HttpEvent): Promise<HttpReply> {
  const token = event.headers.authorization?.replace("Bearer ", "") ?? "";
  const key = `bearer#${createHash("sha256").update(token).digest("base64url")}`;
  const bearer = await get("credentials", key, key);
  if (!bearer) return { statusCode: 401 };
  const [requests, club] = await Promise.all([count(key), get("data", bearer.tenant, "tenant#")]);
  if (requests > 120) return { statusCode: 429 };
  if (!club) return { statusCode: 401 };

  const server = new Server({ name: "peer", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const found = await search(bearer.tenant, String(params.arguments?.query));
    return { content: [{ type: "text", text: JSON.stringify(found) }], structuredContent: found };
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const request = new Request(`https://${event.headers.host}${event.rawPath}`, { method: "POST", headers: event.headers, body: event.body });
  const reply = await transport.handleRequest(request);
  return { statusCode: reply.status, headers: Object.fromEntries(reply.headers), body: await reply.text() };
}
