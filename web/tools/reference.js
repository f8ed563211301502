// A build step that turns the manual's pages on the two languages into pages of the site.

import { readdirSync, readFileSync } from "node:fs";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";

const DOCS = new URL("../../docs/", import.meta.url);
const TITLES = new Map([
  ["notation", "Notation"],
  ["games", "Whole games"],
  ["language", "Games language"],
  ["anydice", "AnyDice"],
  ["cookbook", "Cookbook"],
]);
const pages = [...TITLES].filter(([name]) => readdirSync(DOCS).includes(`${name}.md`));

const markdown = new Marked(gfmHeadingId(), {
  renderer: {
    // A link to a file that the site lacks becomes plain text.
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      const target = href.replace(/^(\w+)\.md/, "$1.html");
      const isHere = pages.some(([name]) => target.startsWith(`${name}.html`));
      return isHere || /^(#|https:)/.test(href) ? `<a href="${target}">${text}</a>` : text;
    },
  },
});

/** @param {string} name */
function pageOf(name) {
  /** @param {string} path */
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  const links = pages.map(([page, title]) => `<a href="${page}.html">${title}</a>`);
  const body = markdown.parse(read(`../../docs/${name}.md`), { async: false });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>pipsum: ${TITLES.get(name)}</title>
<link rel="icon" href="../icon.svg">
<style>${read("../src/style/theme.css")}${read("../src/style/reference.css")}</style>
<nav><a href="../">pipsum</a> ${links.join(" ")}</nav>
<main>${body.replace(/<(pre|table)>/g, '<$1 tabindex="0">')}</main>
</html>
`;
}

/** @returns {import("vite").Plugin} */
export function reference() {
  return {
    name: "reference",
    generateBundle() {
      for (const [name] of pages) {
        this.emitFile({ type: "asset", fileName: `reference/${name}.html`, source: pageOf(name) });
      }
    },
    configureServer({ middlewares }) {
      for (const [name] of pages) {
        middlewares.use(`/reference/${name}.html`, (_, response) => response.end(pageOf(name)));
      }
    },
  };
}
