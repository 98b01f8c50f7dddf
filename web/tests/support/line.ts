// A line between the browser and the server that carries only so many bytes of an upload, and can be cut.

import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";

export async function openLine(serverUrl: string) {
  const line = { url: "", allowedBytes: 0, isCut: false, cut, close };
  const proxy = createServer(async (incoming, outgoing) => {
    if (line.isCut) return incoming.socket.destroy();
    const options = { method: incoming.method, headers: incoming.headers, agent: false };
    const onward = request(new URL(incoming.url ?? "", serverUrl), options, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    onward.on("error", () => incoming.socket.destroy());
    outgoing.on("close", () => onward.destroy());
    const isUpload = incoming.method === "PATCH";
    try {
      for await (const chunk of incoming) {
        while (isUpload && line.allowedBytes <= 0 && !onward.destroyed) await setTimeout(20);
        if (onward.destroyed) return;
        if (isUpload) line.allowedBytes -= chunk.length;
        onward.write(chunk);
      }
      onward.end();
    } catch {
      onward.destroy();
    }
  });
  function cut() {
    line.isCut = true;
    proxy.closeAllConnections();
  }
  function close() {
    cut();
    proxy.close();
  }
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  line.url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/`;
  return line;
}
