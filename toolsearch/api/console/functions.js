// A project's functions as one flat list to browse and filter. The last one read is kept.

import { Api } from "./api.js";
import { parseExact } from "./exact-json.js";
import { hasRole } from "./session.js";

let kept = null;

export async function loadFunctions({ me, api, project }) {
  const version = [me.id, api.url, project.created_at, project.revision].join(" ");
  if (kept?.version !== version) {
    // Without the page's signal: the next page may be waiting for the same read.
    const read = new Api(null, api.url).get(hasRole(me, "publish") ? "/catalog" : "/definitions");
    kept = { version, functions: read.then(({ tools }) => flattened(tools, null)) };
    kept.functions.catch(() => (kept = null));
  }
  return kept.functions;
}

/** One function's entry, exactly. A search key sees it without its examples. */
export async function loadEntry({ me, api }, path) {
  if (hasRole(me, "publish")) return parseExact(await api.under("functions", path).getText(""));
  const [entry] = parseExact(await api.getText("/definitions", { paths: path })).get("tools");
  return entry?.get("type").value === "namespace" ? entry.get("tools")[0] : entry;
}

/** Those that have every word in their path, description or argument names; matches by path come first. */
export function matching(functions, text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const [byPath, others] = [[], []];
  for (const fn of functions) {
    if (!words.every((word) => fn.words.includes(word))) continue;
    const path = fn.path.toLowerCase();
    (words.every((word) => path.includes(word)) ? byPath : others).push(fn);
  }
  return byPath.concat(others);
}

function flattened(entries, namespace) {
  return entries.flatMap((entry) => {
    if (entry.type === "namespace") return flattened(entry.tools, entry);
    const path = namespace ? `${namespace.name}.${entry.name}` : entry.name;
    const description = entry.description ?? "";
    const ours = { ...namespace?.["x-toolsearch"], ...entry["x-toolsearch"] };
    return {
      path,
      name: entry.name,
      description,
      namespace: namespace?.name,
      namespaceDescription: namespace?.description,
      eager: entry.defer_loading === false,
      readOnly: Boolean(ours.read_only),
      requires: ours.requires ?? [],
      examples: ours.examples ?? [],
      words: [path, description, ...Object.keys(entry.parameters?.properties ?? {})].join(" ").toLowerCase(),
    };
  });
}
