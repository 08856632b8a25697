// The catalog's history: who changed what, line by line, and the way back.

import { parseExact, printExact } from "../exact-json.js";
import { emptyCatalog } from "../parts/catalog-links.js";
import { changeBadges, changeList, countBadges } from "../parts/changes.js";
import { go } from "../route.js";
import { formDialog } from "../ui/dialogs.js";
import { diffBlock } from "../ui/diff.js";
import { fill, h } from "../ui/dom.js";
import { time, userText } from "../ui/format.js";
import { table } from "../ui/lists.js";
import { slot } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { badge, button, card, pageHeader } from "../ui/widgets.js";

const PAGE_SIZE = 25;

export const revisions = (place) => (place.item ? oneRevision(place) : allRevisions(place));

async function allRevisions(place) {
  const header = pageHeader(
    "Revisions",
    "Every change to the catalog, newest first. Restoring one makes a new revision.",
  );
  const element = h("div.card");
  const rows = [];
  const loadOlder = async () => {
    const query = { limit: PAGE_SIZE, ...(rows.length && { before: rows.at(-1).revision }) };
    const older = (await place.api.get("/revisions", query)).revisions;
    rows.push(...older);
    const hasMore = older.length === PAGE_SIZE && rows.at(-1).revision > 1;
    fill(
      element,
      revisionTable(place, rows),
      hasMore && h("div.more", button("Show older", loadOlder, "small")),
    );
    element.querySelectorAll("tbody a")[rows.length - older.length]?.focus();
  };
  await loadOlder();
  return [header, rows.length ? element : emptyCatalog(place)];
}

function revisionTable(place, rows) {
  const columns = {
    Revision: ({ revision }) =>
      h("a.strong", { href: place.linkTo("revisions", revision) }, `Revision ${revision}`),
    Changes: (row) =>
      h(
        "span.badges",
        countBadges((kind) => row[kind].length),
      ),
    Action: ({ action }) => action,
    Author: ({ author }) => userText(author),
    When: ({ created_at }) => time(created_at),
    "Actions.end": (row) =>
      row === rows[0] ? badge("current", "accent") : restoreButton(place, row.revision, "small"),
  };
  return table(rows, columns, rows.length);
}

async function oneRevision(place) {
  const row = await place.api.under("revisions", place.item).get("");
  const { revision, changes } = row;
  const isCurrent = revision === place.project.revision;
  const paths = new Set([...row.added, ...row.changed, ...row.removed]); // A namespace is not among them.
  const lines = (change) => paths.has(change.path) && linesOf(place, revision, change);
  return [
    pageHeader(
      `Revision ${revision}`,
      [
        `${row.action}, by `,
        userText(row.author),
        ", ",
        time(row.created_at),
        isCurrent && ". This is the current one.",
      ],
      h("a.button", { href: place.linkTo("revisions") }, "All revisions"),
      !isCurrent && restoreButton(place, revision, "primary"),
    ),
    card(
      revision === 1 ? "Changes from the empty catalog" : "Changes from the revision before",
      changeBadges(changes),
      changes.length ? changeList(changes, lines) : h("p.note", "Only the order of entries changed."),
    ),
  ];
}

function linesOf({ api }, revision, { path, kind }) {
  const entryAt = async (revision) =>
    printExact(parseExact(await api.under("functions", path).getText("", { revision })));
  const load = async () => {
    const texts = await Promise.all([
      kind !== "added" && entryAt(revision - 1),
      kind !== "removed" && entryAt(revision),
    ]);
    return diffBlock(`Lines of ${path}`, ...texts);
  };
  const lines = slot();
  return h(
    "details",
    { ontoggle: (event) => event.target.open && lines.show(load) },
    h("summary", "Lines"),
    lines.element,
  );
}

function restoreButton(place, revision, look) {
  return button("Restore", () => confirmRestore(place, revision), look, `Restore revision ${revision}`);
}

/** Plans the old content against today's, which is what the restore would change. */
async function confirmRestore({ api, linkTo, signal }, revision) {
  const plan = await api.send("POST", "/plan", { body: await api.getText("/catalog", { revision }), signal });
  const submit = async () => {
    try {
      const restored = await api.send("POST", `/revisions/${revision}/restore`, { revision: plan.revision });
      toast(`Restored revision ${revision}. The catalog is at revision ${restored.revision}.`);
      go(linkTo("revisions", restored.revision));
    } catch (error) {
      if (error.code !== "stale_revision") throw error;
      throw new Error(
        "Someone changed the catalog meanwhile, so nothing was restored. Cancel, and start again.",
      );
    }
  };
  const changes = plan.changes.length
    ? h("div.choices", { tabindex: 0 }, changeList(plan.changes))
    : h("p.note", "Nothing, or only the order of entries.");
  const content = [
    h("p", "Its content becomes a new revision, and agents get it at once."),
    card("What changes", changeBadges(plan.changes), changes),
  ];
  formDialog({ title: `Restore revision ${revision}?`, content, verb: "Restore", submit });
}
