import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { TestContext } from "node:test";
import type { Page } from "playwright-core";
import { lanName } from "./chromium.ts";

const prefix = "/api/hassio_ingress/token";
/** A WebSocket close frame with code 1000, which is what ingress turns every close into. */
const normalClose = Buffer.from([0x88, 0x02, 0x03, 0xe8]);

/** Puts the bridge on a LAN name under a path prefix, as ingress does, behind a link that a test can break. */
export async function startProxy(t: TestContext, bridge: string) {
  const { hostname: host, port } = new URL(bridge);
  const sockets = new Map<Duplex, Duplex>();
  const link = {
    url: "",
    /** While set, requests get 502 and new sockets die. */
    down: false,
    /** While set, writes reach the bridge but their replies are lost. */
    losesReplies: false,
    /** Goes down, closing the open sockets with a normal code. */
    cut() {
      link.down = true;
      for (const [browser, upstream] of sockets) {
        upstream.unpipe(browser).destroy();
        browser.end(normalClose);
      }
    },
  };

  const server = createServer((incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    const fail = (status = 502) => outgoing.writeHead(status).end(`${status}`);
    if (!url.startsWith(`${prefix}/`)) return fail(404);
    if (link.down) return fail();
    const forwarded = request({ host, port, method, headers, path: url.slice(prefix.length) }, (reply) => {
      if (outgoing.destroyed) reply.destroy();
      else if (link.losesReplies && method !== "GET") reply.resume().on("end", fail);
      else pipeline(reply, outgoing.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  server.on("upgrade", ({ url = "", headers }, browser) => {
    if (link.down || !url.startsWith(`${prefix}/`)) return browser.destroy();
    const upstream = connect(Number(port), host);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url.slice(prefix.length)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    sockets.set(browser, upstream);
    browser.pipe(upstream).pipe(browser);
    for (const socket of [browser, upstream]) socket.on("error", () => socket.destroy());
    browser.on("close", () => sockets.delete(browser) && upstream.destroy());
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    for (const browser of sockets.keys()) browser.destroy();
    server.close().closeAllConnections();
  });
  link.url = `http://${lanName}:${(server.address() as AddressInfo).port}${prefix}/`;
  return link;
}

/** Lets a page's requests reach the bridge, but keeps their replies back until the returned function is called. */
export async function hold(page: Page, url: string): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, async (route) => {
    const reply = route.fetch();
    // The page may have closed by then.
    await Promise.all([reply, released])
      .then(([response]) => route.fulfill({ response }))
      .catch(() => undefined);
  });
  return release;
}
