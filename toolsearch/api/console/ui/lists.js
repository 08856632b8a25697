// Lists and tables of any length. Only what is asked for is drawn, so ten thousand rows cost what a hundred do.

import { add, h } from "./dom.js";
import { number } from "./format.js";
import { button } from "./widgets.js";

/** Fills `parent` with the first items, and returns the control that brings more. */
function paged(parent, items, draw, pageSize) {
  let shown = 0;
  const more = h("div.more");
  const drawPage = () => {
    const rows = items.slice(shown, shown + pageSize).map((item, at) => draw(item, shown + at));
    add(parent, rows);
    shown += rows.length;
    next.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return rows;
  };
  const next = button("", () => drawPage()[0].querySelector("a, button, summary")?.focus(), "small");
  drawPage();
  return add(more, next);
}

/** `draw(item, position)` gives an `li`. */
export function list(selector, items, draw, pageSize = 100) {
  const element = h(selector);
  return [element, paged(element, items, draw, pageSize)];
}

/** `columns` maps each heading to what draws its cell. A heading may end in a class, as in "Count.number". */
export function table(items, columns, pageSize = 100) {
  const parsed = Object.entries(columns).map(([heading, draw]) => [...`${heading}.text`.split(".", 2), draw]);
  const headings = parsed.map(([text, look]) => h(`th.${look}`, { scope: "col" }, h("span", text)));
  const row = (item) =>
    h(
      "tr",
      parsed.map(([text, look, draw]) => h(`td.${look}`, { "data-label": text }, draw(item))),
    );
  const body = h("tbody");
  return [h("table", h("thead", h("tr", headings)), body), paged(body, items, row, pageSize)];
}
