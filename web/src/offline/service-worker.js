// Keeps one whole release for use with no network. The build puts `RELEASE` above this text.
//
// A page comes from the network whenever that answers, and names its scripts and its engine by
// their content. So a new release shows at the next load, and never meets an old engine.

/** A network that takes longer than this over a page is as good as none. */
const PATIENCE_MS = 3000;

// Other copies of the page may live under other paths of the same host.
const FAMILY = `pipsum ${registration.scope} `;
const CACHE = FAMILY + RELEASE.id;

/** @param {string} file */
async function fetched(file) {
  const response = await fetch(file, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${file} is missing`);
  // Some hosts redirect `x.html` to `x`, and a response that says so cannot answer a navigation.
  return response.redirected ? new Response(await response.blob(), response) : response;
}

async function store() {
  const cache = await caches.open(CACHE);
  await Promise.all(RELEASE.files.map(async (file) => cache.put(file, await fetched(file))));
  await skipWaiting();
}

async function takeOver() {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await clients.claim();
}

/** @param {string} url */
async function stored(url) {
  const file = url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  const options = { cacheName: CACHE, ignoreVary: true };
  return (await caches.match(file, options)) ?? caches.match(`${file}.html`, options);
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
