// The least that Lambda's Node.js runtime does: fetch an event, call the handler, post its reply.

import { request } from "node:http";
import { text } from "node:stream/consumers";
import { handler } from "./server.ts";

function call(path: string, body?: string): Promise<{ id: unknown; body: string }> {
  const url = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation/${path}`;
  return new Promise((resolve, reject) => {
    request(url, { method: body ? "POST" : "GET" }, async (reply) =>
      resolve({ id: reply.headers["lambda-runtime-aws-request-id"], body: await text(reply) }),
    )
      .on("error", reject)
      .end(body);
  });
}

async function serve(): Promise<never> {
  for (;;) {
    const event = await call("next");
    await call(`${event.id}/response`, JSON.stringify(await handler(JSON.parse(event.body))));
  }
}

void serve();
