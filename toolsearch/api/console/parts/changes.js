// What a plan, a revision or a restore changes: one row for each path, with what breaks first.

import { h } from "../ui/dom.js";
import { number, sentence } from "../ui/format.js";
import { list } from "../ui/lists.js";
import { badge } from "../ui/widgets.js";

const TONES = { added: "good", changed: "accent", removed: "bad" };

const byPath = (changes) => [...Map.groupBy(changes, ({ path }) => path).values()];
const breaks = (group) => group.some(({ breaking }) => breaking);

export const countBreaking = (changes) => byPath(changes).filter(breaks).length;

/** `count(kind)` says how many were added, changed or removed. */
export function countBadges(count) {
  return Object.entries(TONES).map(
    ([kind, tone]) => count(kind) > 0 && badge(`${number(count(kind))} ${kind}`, tone),
  );
}

export function changeBadges(changes) {
  const groups = byPath(changes);
  const breaking = countBreaking(changes);
  return [
    countBadges((wanted) => groups.filter(([{ kind }]) => kind === wanted).length),
    breaking > 0 && badge(`${number(breaking)} breaking`, "warn"),
  ];
}

/** `more(change)` may add to a path's row. */
export function changeList(changes, more = () => null) {
  const rank = (group) => (breaks(group) ? 0 : group[0].kind === "changed" ? 1 : 2);
  const row = (group) => {
    const [{ path, kind }] = group;
    const messages = group.map(({ message, breaking }) => h(breaking ? "p" : "p.muted", sentence(message)));
    return h(
      "li",
      h(
        "div.line-up",
        badge(kind, TONES[kind]),
        h("code.path", path),
        breaks(group) && badge("breaking", "warn"),
      ),
      kind === "changed" && messages,
      more(group[0]),
    );
  };
  return list(
    "ul.rows",
    byPath(changes).sort((a, b) => rank(a) - rank(b)),
    row,
    25,
  );
}
