// For outside programs that send no token, or only ever one.

import { once } from "node:events";
import { createServer, request } from "node:http";

/** Passes requests to the server with the bearer token that `token` gives for each, and counts the replies' statuses. */
export async function startProxy(server, token) {
  const [upstream, statuses] = [new URL(server.url), {}];
  // Node refuses a head over 16 KB by default, and that refusal would pass for the server's.
  const proxy = createServer({ maxHeaderSize: 1024 * 1024 }, async (incoming, outgoing) => {
    // A Host other than its own passes unchanged.
    const host = incoming.headers.host === ownHost ? upstream.host : incoming.headers.host;
    const headers = { ...incoming.headers, host, authorization: `Bearer ${await token()}` };
    const options = { host: "127.0.0.1", port: upstream.port, path: incoming.url, method: incoming.method, headers };
    const forwarded = request(options, (reply) => {
      statuses[reply.statusCode] = (statuses[reply.statusCode] ?? 0) + 1;
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const ownHost = `127.0.0.1:${proxy.address().port}`;
  return { url: `http://${ownHost}`, statuses, stop: () => proxy.close() };
}
