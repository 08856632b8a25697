// Lint findings, errors first.

import { h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { list } from "../ui/lists.js";
import { badge } from "../ui/widgets.js";

/** `where(finding)` draws its place. */
export function findingList(findings, where = () => null) {
  const ordered = findings.toSorted((a, b) => (b.severity === "error") - (a.severity === "error"));
  const row = (finding) =>
    h(
      "li",
      h(
        "div.line-up",
        badge(finding.severity, finding.severity === "error" ? "bad" : "warn"),
        where(finding),
        h("span.muted.push", finding.code),
      ),
      h("p", sentence(finding.message)),
    );
  return list("ul.rows", ordered, row, 25);
}
