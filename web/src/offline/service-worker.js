// Keeps one whole release for use with no network. The build puts `RELEASE` above this text.
//
// A page comes from the network whenever that answers, and names its scripts and its engine by
// their content. So a new release shows at the next load, and never meets an old engine.

/** A network that takes longer than this over a page is as good as none. */
const PATIENCE_MS = 3000;

// Other copies of the page may live under other paths of the same host.
const FAMILY = `pipsum ${registration.scope} `;
const CACHE = FAMILY + RELEASE.id;

async function store() {
  const requests = RELEASE.files.map((file) => new Request(file, { cache: "no-cache" }));
  await (await caches.open(CACHE)).addAll(requests);
  await skipWaiting();
}

async function takeOver() {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await clients.claim();
}

/** @param {string} url */
function stored(url) {
  const file = url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  return caches.match(file, { cacheName: CACHE, ignoreVary: true });
}

/** @param {Request} request */
async function respond(request) {
  const kept = await stored(request.url);
  if (!kept) return fetch(request);
  if (request.mode !== "navigate") return kept;
  const fresh = fetch(request, { cache: "no-cache" }).then(
    (response) => (response.status < 400 ? response : kept),
    () => kept,
  );
  return Promise.race([fresh, new Promise((done) => setTimeout(done, PATIENCE_MS, kept))]);
}

addEventListener("install", (event) => event.waitUntil(store()));
addEventListener("activate", (event) => event.waitUntil(takeOver()));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(respond(event.request));
});
