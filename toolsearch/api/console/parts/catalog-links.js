// The ways from other pages into the catalog.

import { hasRole } from "../session.js";
import { h } from "../ui/dom.js";
import { empty } from "../ui/states.js";

export const functionLink = ({ linkTo }, path) => h("a.path", { href: linkTo("catalog", path) }, path);

export function emptyCatalog({ me, linkTo }) {
  const title = me.namespaces ? "This key's namespaces have no functions" : "This catalog is empty";
  if (!hasRole(me, "publish")) {
    return h("div.card", empty("catalog", title, "Someone with a publish key can add functions."));
  }
  const advice =
    "Publish a JSON or YAML catalog. `toolsearch import` makes one from an MCP server or an OpenAPI file.";
  return h(
    "div.card",
    empty("catalog", title, advice, h("a.button.primary", { href: linkTo("publish") }, "Publish a file")),
  );
}
