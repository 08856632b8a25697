// A search's answer: the hits with their reasons, what the model would receive, and the same call for a shell.

import { parseExact, printExact } from "../exact-json.js";
import { hasRole } from "../session.js";
import { codeBlock, jsonBlock } from "../ui/code.js";
import { h } from "../ui/dom.js";
import { counted, userText } from "../ui/format.js";
import { empty } from "../ui/states.js";
import { badge, button, card, copyButton, meter } from "../ui/widgets.js";
import { functionLink } from "./catalog-links.js";
import { openTeaching, teach } from "./teaching.js";

/** `text` is the body of `POST P/search`. `actions` has `again()` and `showClosest()`. */
export function answerView(place, question, text, actions) {
  const answer = JSON.parse(text);
  return h(
    "div.columns",
    hitsCard(place, question, answer, actions),
    h(
      "div.stack",
      outputCard(parseExact(text).get("output"), answer.tokens),
      curlCard(place.api.url, answer.output.call_id, question),
    ),
  );
}

function hitsCard(place, { goal, options }, { hits, cut }, { again, showClosest }) {
  const mayTeach = hasRole(place.me, "admin");
  const teachAnother = (label, look) =>
    mayTeach && button(label, () => openTeaching(place, goal, again), look);
  if (!hits.length) {
    const advice = "The model gets an empty list, which tells it that the catalog cannot do this.";
    const closest = options.min_score !== 0 && button("Show the closest anyway", showClosest);
    return card(
      "Hits",
      null,
      empty("playground", "Nothing fits", advice, closest, teachAnother("Teach this goal", "primary")),
    );
  }
  const hit = ({ path, score, description, reasons }) =>
    h(
      "li",
      h("div.line-up", functionLink(place, path), h("span.score.push", meter(score), score.toFixed(2))),
      h("p.clamped", userText(description)),
      h(
        "div.hit-foot",
        h(
          "ul.reasons",
          reasons.map(({ text }) => h("li", userText(text))),
        ),
        mayTeach &&
          button("Teach", () => teach(place, goal, path, again), "small.quiet", `Teach this goal to ${path}`),
      ),
    );
  const leftOut = cut > 0 && h("p.note", `${counted(cut, "more function")} fit, but not within the limits.`);
  return card(
    "Hits",
    teachAnother("Teach another function", "small"),
    h("ol.rows.hits", hits.map(hit)),
    leftOut,
  );
}

function outputCard(output, tokens) {
  const block = jsonBlock("Output as JSON", printExact(output));
  const copy = copyButton("Copy the output", printExact(output, null), block);
  return card("tool_search_output", [badge(`about ${counted(tokens, "token")}`, "accent"), copy], block);
}

function curlCard(url, callId, { goal, options }) {
  const call = { type: "tool_search_call", call_id: callId, arguments: { goal } };
  const body = JSON.stringify(Object.keys(options).length ? { ...call, options } : call);
  const command = [
    `curl ${shellQuoted(`${url}/tool_search`)}`,
    '-H "Authorization: Bearer $TOOLSEARCH_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${shellQuoted(withoutControls(body))}`,
  ].join(" \\\n  ");
  const block = codeBlock("Command", h("span.command", command));
  return card("The same call with curl", copyButton("Copy the command", command, block), block);
}

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** JSON lets these stand, and a terminal would act on them. */
const withoutControls = (json) =>
  json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
