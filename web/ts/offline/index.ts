// The service worker. It keeps one whole build, and answers from that whenever the network does not.

declare const self: ServiceWorkerGlobalScope;
// From bundle.js.
declare const BUILD_HASH: string;
declare const OFFLINE_FILES: string[];

/** Several copies of mirx can share an origin, and so its caches. */
const OURS = `mirx ${self.registration.scope} `;
const CACHE = OURS + BUILD_HASH;

async function keep(): Promise<void> {
  // A file that is named by its build cannot be stale, so what the page has just fetched is not fetched again.
  const request = (file: string) => new Request(file, { cache: file.includes("?") ? "force-cache" : "no-cache" });
  await (await caches.open(CACHE)).addAll(OFFLINE_FILES.map(request));
  await self.skipWaiting();
}

async function takeOver(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(OURS) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function kept(request: Request): Promise<Response> {
  const isPage = request.mode === "navigate";
  const url = isPage ? request.url.replace(/\/(index\.html)?([?#].*)?$/, "/") : request.url;
  return (await caches.match(url, { cacheName: CACHE })) ?? Response.error();
}

self.addEventListener("install", (event) => event.waitUntil(keep()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => event.respondWith(fetch(event.request).catch(() => kept(event.request))));
