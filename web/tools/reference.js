// A build step that turns the manual's pages on the two languages into pages of the site.

import { readdirSync, readFileSync } from "node:fs";
import { Marked, Renderer } from "marked";
import { gfmHeadingId, resetHeadings } from "marked-gfm-heading-id";
import { roll } from "../../crates/pipsum-wasm/js/node.js";
import { exampleOfBlock, exampleOfCommand, linkTo } from "./examples.js";

const DOCS = new URL("../../docs/", import.meta.url);
const TITLES = new Map([
  ["notation", "Notation"],
  ["games", "Whole games"],
  ["language", "Games language"],
  ["anydice", "AnyDice"],
  ["cookbook", "Cookbook"],
]);
const pages = [...TITLES].filter(([name]) => readdirSync(DOCS).includes(`${name}.md`));

/** @param {import("./examples.js").Example | undefined} example */
const opener = (example) =>
  example ? `<p class="open"><a href="${linkTo(example)}">Open in the editor</a></p>` : "";

/**
 * Makes a link of each whole roll in the first column of a table.
 * @param {import("marked").Token[]} tokens
 */
function linkFormulas(tokens) {
  let dialect;
  for (const token of tokens) {
    // Each dialect has a section under its name.
    if (token.type === "heading") dialect = /^`([\w-]+)`$/.exec(token.text)?.[1];
    if (token.type !== "table") continue;
    for (const [cell] of /** @type {import("marked").Tokens.Table} */ (token).rows) {
      for (const [place, code] of cell?.tokens.entries() ?? []) {
        if (!cell || code.type !== "codespan" || !/\d?d[\d%F{[(]/.test(code.text)) continue;
        try {
          roll(code.text, /** @type {object} */ ({ dialect }));
        } catch {
          continue;
        }
        const href = linkTo(/** @type {object} */ ({ text: code.text, dialect }));
        cell.tokens[place] = { type: "link", raw: code.raw, text: code.text, href, tokens: [code] };
      }
    }
  }
}

const markdown = new Marked(gfmHeadingId(), {
  renderer: {
    // Each command of a session is an example of its own.
    code(block) {
      /** @param {string} text */
      const plain = (text) => Renderer.prototype.code.call(this, { ...block, text });
      if (block.lang !== "console") return opener(exampleOfBlock(block.text)) + plain(block.text);
      const runs = block.text.split(/^(?=\$ )/m).map((run) => run.trimEnd());
      const commandOf = (/** @type {string} */ run) => /^\$ (.*)/.exec(run)?.[1] ?? "";
      return runs.map((run) => opener(exampleOfCommand(commandOf(run))) + plain(run)).join("");
    },
    // A link to a file that the site lacks becomes plain text.
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      const target = href.replace(/^(\w+)\.md/, "$1.html");
      const isHere = pages.some(([name]) => target.startsWith(`${name}.html`));
      return isHere || /^(#|https:|\.\.\/#)/.test(href) ? `<a href="${target}">${text}</a>` : text;
    },
  },
});

/** @param {string} name */
function pageOf(name) {
  /** @param {string} path */
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  const links = pages.map(([page, title]) => `<a href="${page}.html">${title}</a>`);
  resetHeadings();
  const tokens = markdown.lexer(read(`../../docs/${name}.md`));
  if (name !== "anydice") linkFormulas(tokens);
  const body = markdown.parser(tokens);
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
