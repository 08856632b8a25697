// Lint findings, errors first.

import { fill, h } from "../ui/dom.js";
import { number, sentence } from "../ui/format.js";
import { select } from "../ui/forms.js";
import { list } from "../ui/lists.js";
import { badge, card } from "../ui/widgets.js";

/** Nothing if there are none. `where(finding)` draws its place. */
export function findingsCard(findings, where = () => null) {
  if (!findings.length) return null;
  const byRule = Map.groupBy(findings, ({ code }) => code);
  const rows = h("div", findingList(findings, where));
  const rules = [["All rules", findings], ...byRule].map(([code, some]) => [
    code,
    `${code} (${number(some.length)})`,
  ]);
  const onchange = (event) => fill(rows, findingList(byRule.get(event.target.value) ?? findings, where));
  return card("Findings", byRule.size > 1 && select(rules, null, { "aria-label": "Rule", onchange }), rows);
}

function findingList(findings, where) {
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
