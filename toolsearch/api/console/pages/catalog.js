// Browse and filter the functions, with what lint says of them.

import { loadFunctions, matching } from "../functions.js";
import { emptyCatalog, functionLink } from "../parts/catalog-links.js";
import { findingsCard } from "../parts/findings.js";
import { functionDetail } from "../parts/function-detail.js";
import { settle } from "../route.js";
import { hasRole } from "../session.js";
import { download, fill, h, withArrowKeys } from "../ui/dom.js";
import { counted, number, userText } from "../ui/format.js";
import { input, select } from "../ui/forms.js";
import { list } from "../ui/lists.js";
import { empty, loading, slot } from "../ui/states.js";
import { toastFailure } from "../ui/toasts.js";
import { badge, button, pageHeader } from "../ui/widgets.js";

const TOP_LEVEL = "."; // No namespace has this name.

export async function catalog(place) {
  const functions = await loadFunctions(place);
  const namespaces = Map.groupBy(functions, ({ namespace }) => namespace ?? TOP_LEVEL);
  const header = catalogHeader(place, functions.length, namespaces.size - namespaces.has(TOP_LEVEL));
  if (!functions.length) return [header, emptyCatalog(place)];
  const browser = new Browser(place, functions, namespaces);
  return [header, browser.element];
}

function catalogHeader({ me, api, project, linkTo }, functions, namespaces) {
  const save = async () => download(`${project.name}.json`, await api.getText("/catalog"));
  return pageHeader(
    "Catalog",
    `${counted(functions, "function")}, ${counted(namespaces, "namespace")}, revision ${project.revision}.`,
    hasRole(me, "publish") &&
      functions > 0 && [
        button("Download", save),
        h("a.button.primary", { href: linkTo("publish") }, "Publish a file"),
      ],
  );
}

/** The list with its filters, beside the chosen function or else the findings. */
class Browser {
  constructor(place, functions, namespaces) {
    this.place = place;
    this.functions = functions;
    this.namespaces = namespaces;
    this.linted = hasRole(place.me, "publish");
    this.findings = null; // They come after the list, since lint reads every schema.
    this.findingsByPath = new Map();
    this.rows = h("div.function-list");
    this.count = h("p.caption", { role: "status" });
    this.toFindings = h("span.push");
    this.detail = slot("div.stack");
    this.filters = this.filterForm();
    const index = withArrowKeys(
      h(
        "section.card.index",
        { "aria-label": "Functions" },
        this.filters,
        h("div.line-up.list-caption", this.count, this.toFindings),
        this.rows,
      ),
    );
    this.back = button("Back to the catalog", () => this.choose(undefined), "small.back");
    this.element = h(
      "div.browser",
      { onclick: (event) => this.follow(event) },
      index,
      h("div.detail", this.back, this.detail.element),
    );
    this.drawRows();
    this.choose(place.item);
    this.loadFindings().catch(toastFailure);
  }

  filterForm() {
    const namespaces = [...this.namespaces].map(([name, members]) => [
      name,
      `${name === TOP_LEVEL ? "Top level" : name} (${number(members.length)})`,
    ]);
    const kinds = [
      ["", "Any kind"],
      ["readOnly", "Read-only"],
      ["eager", "Eager"],
    ];
    if (this.linted) kinds.push(["findings", "With findings"]);
    const text = {
      type: "search",
      name: "text",
      "data-start": true,
      placeholder: "Filter by name, description or argument",
    };
    return h(
      "form.filters",
      { oninput: () => this.drawRows(), onsubmit: (event) => event.preventDefault() },
      input({ ...text, "aria-label": "Filter functions" }),
      select([["", "All namespaces"], ...namespaces], "", { name: "namespace", "aria-label": "Namespace" }),
      select(kinds, "", { name: "kind", "aria-label": "Kind" }),
    );
  }

  loadFindings() {
    this.findings ??= this.linted ? this.readFindings() : Promise.resolve([]);
    return this.findings;
  }

  async readFindings() {
    try {
      const { findings } = await this.place.api.get("/findings");
      if (findings.length) this.showFindings(findings);
      return findings;
    } catch (error) {
      this.findings = null;
      throw error;
    }
  }

  showFindings(findings) {
    this.findingsByPath = Map.groupBy(findings, ({ path }) => path);
    const showAll = () => {
      this.choose(undefined);
      this.detail.element.scrollIntoView({ block: "nearest" });
    };
    fill(this.toFindings, button(counted(findings.length, "finding"), showAll, "small.quiet"));
    // The rows stay, since one of them may have the focus.
    for (const row of this.rows.querySelectorAll("a")) {
      fill(row.querySelector(".marks"), this.marks(row.dataset.path));
    }
    if (this.filters.elements.kind.value === "findings") this.drawRows();
    if (this.chosen) this.drawDetail(null);
  }

  drawRows() {
    const { text, namespace, kind } = Object.fromEntries(new FormData(this.filters));
    const isOfKind = (fn) => !kind || (kind === "findings" ? this.findingsByPath.has(fn.path) : fn[kind]);
    const shown = matching(this.namespaces.get(namespace) ?? this.functions, text).filter(isOfKind);
    this.count.textContent = `${number(shown.length)} of ${counted(this.functions.length, "function")}`;
    const none = h(
      "p.note",
      "Nothing matches. This filter compares letters; the playground searches by meaning.",
    );
    fill(this.rows, shown.length ? list("ul", shown, (fn) => this.row(fn)) : none);
    this.rows.scrollTop = 0;
  }

  row({ path, name, namespace, description }) {
    const title = h("code.path", { title: path }, namespace && h("span.muted", `${namespace}.`), name);
    const href = this.place.linkTo("catalog", path);
    return h(
      "li",
      h(
        "a.row",
        { href, "data-path": path, "aria-current": path === this.chosen && "true" },
        h("span.line-up", title, h("span.marks.push", this.marks(path))),
        h("span.muted", userText(description.slice(0, 200))),
      ),
    );
  }

  marks(path) {
    const findings = this.findingsByPath.get(path);
    return findings && badge(counted(findings.length, "finding"), "warn");
  }

  /** Links to functions open in place, so the filters and the findings stay. */
  follow(event) {
    const path = event.target.closest("a")?.hash.split("/").at(-1);
    if (!path || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.choose(path);
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
  }

  choose(path) {
    const previous = this.rows.querySelector("[aria-current]");
    this.chosen = path;
    settle(this.place.linkTo("catalog", path));
    this.element.classList.toggle("chosen", Boolean(path));
    for (const row of this.rows.querySelectorAll("a"))
      row.ariaCurrent = row.dataset.path === path ? "true" : null;
    // In a narrow window the list and the function take turns, so the focus must follow.
    if (!path) previous?.focus();
    else if (!this.rows.checkVisibility()) this.back.focus();
    this.drawDetail(path ? (previous ? null : loading()) : loading("Checking the catalog…"));
  }

  drawDetail(meanwhile) {
    const fn = this.functions.find(({ path }) => path === this.chosen);
    const findings = this.findingsByPath.get(this.chosen) ?? [];
    this.detail.show(
      () => (this.chosen ? functionDetail(this.place, fn, findings) : this.overview()),
      meanwhile,
    );
  }

  async overview() {
    const findings = await this.loadFindings();
    const advice = "Choose a function to see its arguments and its entry.";
    if (!findings.length)
      return h(
        "div.card",
        empty("catalog", this.linted ? "Lint has no findings" : "Nothing is chosen", advice),
      );
    const paths = new Set(this.functions.map(({ path }) => path));
    const where = ({ path }) => (paths.has(path) ? functionLink(this.place, path) : h("code.path", path));
    return findingsCard(findings, where);
  }
}
