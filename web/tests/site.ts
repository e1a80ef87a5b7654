// Serves dist/ as a plain file server would, and starts Chromium on it.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** Not the root, so that every test also shows that the page works under any path. */
const PREFIX = "/some/where/";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

export interface Server {
  url: string;
  /** The body of each response so far. */
  sent: Buffer[];
  close(): Promise<void>;
}

export interface Site extends Server {
  browser: Browser;
}

export async function startServer(): Promise<Server> {
  const sent: Buffer[] = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    const file = join("dist", pathname.slice(PREFIX.length) || "index.html");
    const body = pathname.startsWith(PREFIX) ? await readFile(file).catch(() => undefined) : undefined;
    if (!body) return response.writeHead(404).end();
    const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
    if (request.headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
    sent.push(body);
    return response.writeHead(200, { etag, "content-type": TYPES[extname(file)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`,
    sent,
    close: async () => server.close().closeAllConnections(),
  };
}

export async function startSite(): Promise<Site> {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
  const server = await startServer();
  return { ...server, browser, close: () => browser.close().then(server.close) };
}
