// What agents searched for, what they did not find, and the button that fixes it.

import { functionLink } from "../parts/catalog-links.js";
import { tryGoal } from "../parts/drafts.js";
import { chartLegend, searchChart } from "../parts/search-chart.js";
import { openTeaching } from "../parts/teaching.js";
import { fill, h } from "../ui/dom.js";
import { compact, counted, number, percent, time, userText } from "../ui/format.js";
import { select } from "../ui/forms.js";
import { list, table } from "../ui/lists.js";
import { empty, notice } from "../ui/states.js";
import { toastFailure } from "../ui/toasts.js";
import { badge, button, card, meter, pageHeader } from "../ui/widgets.js";

const POLL_MS = 5000;
const MOST_ROWS = 200;
const PAGE_SIZE = 10;

export async function insights(place) {
  const body = h("div.stack");
  let [days, shown] = [undefined, null];
  const refresh = async () => {
    const asked = days;
    const text = await place.api.getText("/insights", { limit: MOST_ROWS, ...(days && { days }) });
    if (asked !== days || text === shown) return;
    shown = text;
    fill(body, report(place, JSON.parse(text), refresh));
  };
  await refresh();

  const keptDays = JSON.parse(shown).days;
  const spans = [...[1, 7, 30].filter((span) => span < keptDays), keptDays];
  const onchange = (event) => {
    days = event.target.value;
    refresh().catch(toastFailure);
  };
  const choices = spans.map((span) => [span, span === 1 ? "Last 24 hours" : `Last ${span} days`]);
  const period = select(choices, keptDays, { "aria-label": "Period", onchange });

  // Rows must not move under someone who is using them. A poll that fails is tried again by the next.
  const isInUse = () =>
    document.hidden || body.querySelector("tr:hover, li:hover, :focus") || document.querySelector("dialog");
  const poll = setInterval(() => isInUse() || refresh().catch(() => {}), POLL_MS);
  place.signal.addEventListener("abort", () => clearInterval(poll));
  return [
    pageHeader(
      "Insights",
      "What agents searched for, and what they could not find.",
      period,
      button("Refresh", refresh),
    ),
    body,
  ];
}

function report(place, found, refresh) {
  const settings = h("a.button.small", { href: place.linkTo("projects") }, "Project settings");
  const unrecorded =
    !found.record_goals &&
    notice("warn", "This project does not record goals, so only counts are shown.", settings);
  if (!found.searches) {
    const advice =
      "Agents' searches show here within seconds. The playground's do not count, but its `curl` line does.";
    const open = h("a.button.primary", { href: place.linkTo("playground") }, "Open the playground");
    return [
      unrecorded,
      h("div.card", empty("insights", "No agent has searched in this period", advice, open)),
    ];
  }
  return [
    unrecorded,
    totals(found),
    card("Searches over time", chartLegend(), searchChart(found)),
    found.record_goals && goalCards(place, found, refresh),
    h("div.columns", mostLoaded(place, found.most_loaded), neverLoaded(place, found)),
  ];
}

function totals({ searches, empty, empty_share, tokens_saved, tokens_sent, latency_ms, days }) {
  const tile = (name, value, note) =>
    h("div.card.tile", h("dt", name), h("dd.figure", value), h("dd.muted", note));
  return h(
    "dl.tiles",
    tile("Searches", number(searches), `in ${counted(days, "day")}`),
    tile("Found nothing", percent(empty_share), counted(empty, "search", "searches")),
    tile("Tokens saved", compact(tokens_saved), `${compact(tokens_sent)} sent`),
    tile(
      "Median latency",
      `${latency_ms.median.toFixed(1)} ms`,
      `99% within ${latency_ms.p99.toFixed(1)} ms`,
    ),
  );
}

function goalCards(place, { unmet, weak }, refresh) {
  const goals = (title, about, rows, more, none) => {
    const columns = {
      "Goal.wide": ({ goal }) => h("span.clamped", userText(goal)),
      ...more,
      "Count.number": ({ count }) => number(count),
      "Last.when": ({ last_at }) => time(last_at),
      "Actions.end": ({ goal }) => [
        button("Try", () => tryGoal(place, goal), "small.quiet"),
        button("Teach", () => openTeaching(place, goal, refresh), "small"),
      ],
    };
    return card(
      title,
      h("span.muted", about),
      rows.length ? table(rows, columns, PAGE_SIZE) : h("p.note", none),
    );
  };
  const bestHit = {
    "Best hit": ({ path }) => functionLink(place, path),
    "Score.number": ({ score }) => score.toFixed(2),
  };
  return [
    goals(
      "Unmet goals",
      "Nothing was found for these",
      unmet,
      {},
      "None: every goal found something, or has been taught.",
    ),
    goals(
      "Weak answers",
      "Something was found, but it may be wrong",
      weak,
      bestHit,
      "None: no answer was in doubt.",
    ),
  ];
}

function mostLoaded(place, rows) {
  const row = ({ path, count }) =>
    h(
      "li.line-up",
      functionLink(place, path),
      h("span.score.push", meter(count / rows[0].count), number(count)),
    );
  return card(
    "Most loaded",
    null,
    rows.length ? list("ol.rows.tight", rows, row, PAGE_SIZE) : h("p.note", "None yet."),
  );
}

function neverLoaded(place, { never_loaded: paths, never_loaded_count: count }) {
  const rows = list("ul.rows.tight", paths, (path) => h("li", functionLink(place, path)), PAGE_SIZE);
  const rest = count > paths.length && h("p.note", `The first ${number(paths.length)} are listed.`);
  return card(
    "Never loaded",
    badge(number(count)),
    count ? [rows, rest] : h("p.note", "Every function has been loaded."),
  );
}
