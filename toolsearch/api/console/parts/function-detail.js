// One function: what it is for, its arguments, its findings and its entry.

import { ApiError } from "../api.js";
import { printExact } from "../exact-json.js";
import { loadEntry } from "../functions.js";
import { jsonBlock } from "../ui/code.js";
import { h } from "../ui/dom.js";
import { userText } from "../ui/format.js";
import { table } from "../ui/lists.js";
import { badge, card, copyButton } from "../ui/widgets.js";
import { functionLink } from "./catalog-links.js";
import { findingsCard } from "./findings.js";

export async function functionDetail(place, fn, findings) {
  const entry = fn && (await loadEntry(place, fn.path));
  if (!entry) throw new ApiError({ code: "not_found", message: "The catalog has no such function now." });
  const block = jsonBlock("Entry as JSON", printExact(entry));
  return [
    summary(place, fn, entry),
    findingsCard(findings),
    entry.has("parameters") && card("Arguments", null, argumentTable(entry.get("parameters"))),
    card("Entry", copyButton("Copy the entry", block.textContent, block), block),
  ];
}

function summary(place, fn, entry) {
  const marks = [
    entry.get("type").value === "custom" && badge("custom tool"),
    fn.eager && badge("eager: in every request", "accent"),
    fn.readOnly && badge("read-only", "good"),
    entry.get("strict")?.value && badge("strict"),
  ];
  const fact = (term, values) => values.length > 0 && [h("dt", term), values.map((value) => h("dd", value))];
  const facts = [
    fn.namespace && fact("Namespace", [[h("code", fn.namespace), ": ", userText(fn.namespaceDescription)]]),
    fact(
      "Loads with",
      fn.requires.map((path) => functionLink(place, path)),
    ),
    fact("Examples", fn.examples.map(userText)),
  ];
  const description = fn.description
    ? h("p.prose", userText(fn.description))
    : h("p.muted", "No description.");
  return card(fn.path, marks, h("div.padded.stack", description, h("dl", facts)));
}

function argumentTable(parameters) {
  const rows = argumentsOf(parameters, "");
  if (!rows.length) return h("p.note", "It names none.");
  return table(rows, {
    Name: ({ name, required }) => [h("code.path", name), " ", required && badge("required")],
    Type: ({ schema }) => h("code.type", typeOf(schema)),
    Description: ({ schema }) => [
      userText(member(schema, "description")?.value),
      member(schema, "default") &&
        h("div.muted", "Default ", h("code", printExact(schema.get("default"), null))),
    ],
  });
}

// A schema may also be `true` or `false`.
const member = (schema, key) => (schema instanceof Map ? schema.get(key) : undefined);
const asList = (node) => (Array.isArray(node) ? node : []);

/** Nested ones follow their parent, as `parent.child` or `parent[].child`. */
function argumentsOf(object, prefix) {
  const required = new Set(asList(member(object, "required")).map(({ value }) => value));
  return [...(member(object, "properties") ?? [])].flatMap(([key, schema]) => {
    const name = prefix + key;
    const row = { name, schema, required: required.has(key) };
    return [row, ...argumentsOf(schema, `${name}.`), ...argumentsOf(member(schema, "items"), `${name}[].`)];
  });
}

function typeOf(schema) {
  const get = (key) => member(schema, key);
  const values = get("const") ? [get("const")] : asList(get("enum"));
  if (values.length) return values.map((value) => printExact(value, null)).join(" | ");
  const alternatives = asList(get("anyOf") ?? get("oneOf"));
  if (alternatives.length) return alternatives.map(typeOf).join(" | ");
  if (get("$ref")) return get("$ref").value.split("/").at(-1);
  const named = ({ value }) =>
    value === "array" && get("items") ? `array of ${typeOf(get("items"))}` : value;
  return [get("type") ?? []].flat().map(named).join(" | ") || "any";
}
