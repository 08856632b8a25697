// Searches over time, as stacked columns.

import { h } from "../ui/dom.js";
import { compact, counted, number } from "../ui/format.js";
import { table } from "../ui/lists.js";

const MAX_COLUMNS = 60;
const AXIS_LABELS = 5;
const HOUR_MS = 3_600_000;

export function searchChart({ over_time, days }) {
  const periods = tallied(days === 1 ? hoursBack() : daysBack(days), over_time);
  const top = roundedUp(Math.max(...periods.map(({ searches }) => searches)));
  const every = Math.ceil(periods.length / AXIS_LABELS);
  const column = ({ label, searches, empty }, at) =>
    h(
      "div.column",
      h("div.bar.unmet", { "--share": empty / top }),
      h("div.bar", { "--share": (searches - empty) / top }),
      (periods.length - 1 - at) % every === 0 && h("span.tick", label),
      h("span.tip", h("strong", label), `${counted(searches, "search", "searches")}, ${number(empty)} empty`),
    );
  const scale = h(
    "div.scale",
    [top, top / 2, 0].map((value) => h("span", compact(value))),
  );
  const columns = { From: (p) => p.label, Searches: (p) => p.searches, "Found nothing": (p) => p.empty };
  return [
    h("div.chart", { "aria-hidden": "true" }, scale, h("div.plot", periods.map(column))),
    h(
      "div.unseen",
      table(
        periods.filter(({ searches }) => searches),
        columns,
      ),
    ),
  ];
}

export const chartLegend = () => [h("span.legend", "Answered"), h("span.legend.unmet", "Found nothing")];

function hoursBack() {
  const thisHour = Date.now() - (Date.now() % HOUR_MS);
  return Array.from({ length: 24 }, (_, at) => {
    const start = new Date(thisHour - (23 - at) * HOUR_MS);
    return { start, label: start.toLocaleTimeString(undefined, { timeStyle: "short" }) };
  });
}

/** Local days. The window starts in the middle of one, so there is one more than `days`. */
function daysBack(days) {
  const step = Math.ceil(days / MAX_COLUMNS);
  return Array.from({ length: Math.floor(days / step) + 1 }, (_, at) => {
    const start = new Date();
    start.setDate(start.getDate() - days + at * step);
    start.setHours(0, 0, 0, 0);
    return { start, label: start.toLocaleDateString(undefined, { month: "short", day: "numeric" }) };
  });
}

/** The server lists only the hours that had searches. */
function tallied(starts, hours) {
  const periods = starts.map((period) => ({ ...period, searches: 0, empty: 0 }));
  for (const hour of hours) {
    const moment = new Date(hour.start);
    const period = periods.findLast(({ start }) => start <= moment) ?? periods[0];
    period.searches += hour.searches;
    period.empty += hour.empty;
  }
  return periods;
}

/** A round number at or above `most`, whose half is whole. */
function roundedUp(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [2, 4, 6, 8, 10].map((factor) => factor * power).find((top) => top >= most);
}
