// Blocks of JSON and shell text.

import { TOKEN } from "../exact-json.js";
import { h } from "./dom.js";

const MAX_COLOURED_CHARS = 100_000; // Past this, an element for each token makes the page slow.

export function codeBlock(name, ...content) {
  return h("pre", { tabindex: 0, role: "group", "aria-label": name }, content);
}

export function jsonBlock(name, text) {
  if (text.length > MAX_COLOURED_CHARS) return codeBlock(name, text);
  const parts = [];
  let end = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ("{}[]".includes(token)) continue;
    const kind = token[0] !== '"' ? "literal" : text[index + token.length] === ":" ? "key" : "string";
    parts.push(text.slice(end, index), h(`span.json-${kind}`, token));
    end = index + token.length;
  }
  return codeBlock(name, parts, text.slice(end));
}
