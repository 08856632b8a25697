// Type a goal, and see what an agent would get.

import { loadFunctions } from "../functions.js";
import { answerView } from "../parts/answer.js";
import { emptyCatalog } from "../parts/catalog-links.js";
import { draftOf, keepDraft } from "../parts/drafts.js";
import { codeBlock } from "../ui/code.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { checkbox, field, input, typedNames } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { empty, slot } from "../ui/states.js";
import { button, card, pageHeader } from "../ui/widgets.js";

const TYPING_PAUSE_MS = 250;
const MAX_FUNCTIONS_FOR_IDEAS = 1000; // A larger catalog is not worth reading for three ideas.

export function playground(place) {
  const header = pageHeader(
    "Playground",
    "See what an agent would get. Searches made here stay out of insights.",
  );
  if (!place.project.functions) return [header, emptyCatalog(place)];

  const results = slot();
  const summary = h("p.muted", { role: "status" });
  let pause, latest;
  const search = () => {
    clearTimeout(pause);
    if (!form.checkValidity()) return;
    const values = Object.fromEntries(new FormData(form));
    const question = { goal: values.goal.trim(), options: optionsOf(values) };
    keepDraft(place, values);
    latest = question;
    summary.textContent = "";
    return results.show(() => (question.goal ? answer(question) : introduction()), null);
  };
  const searchWith = (name, value) => {
    form.elements[name].value = value;
    return search();
  };
  const showClosest = () => {
    options.open = true;
    return searchWith("min_score", 0);
  };
  const answer = async (question) => {
    const started = performance.now();
    const text = await place.api.text("POST", "/search", { json: question, signal: place.signal });
    const found = `${counted(JSON.parse(text).hits.length, "hit")} of ${counted(place.project.functions, "function")}`;
    if (question === latest)
      summary.textContent = `${found}, in ${Math.round(performance.now() - started)} ms`;
    return answerView(place, question, text, { again: search, showClosest });
  };
  const introduction = () => introductionView(place, (goal) => searchWith("goal", goal));

  const draft = draftOf(place);
  const options = optionFields(draft);
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  const oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(search, TYPING_PAUSE_MS);
  };
  const form = h(
    "form.ask",
    { role: "search", onsubmit, oninput },
    goalField(draft),
    h("div.under", options, summary),
  );
  search();
  return [header, form, results.element];
}

function goalField({ goal }) {
  const attributes = { type: "search", name: "goal", value: goal, dir: "auto", "data-start": true };
  const control = input({
    ...attributes,
    "aria-label": "Goal",
    placeholder: "What does the agent need to do?",
  });
  return h("div.goal", icon("playground"), control, h("button.button.primary", "Search"));
}

function optionFields(draft) {
  const control = (name, attributes) => input({ name, value: draft[name], ...attributes });
  const fields = h(
    "div.options",
    field("Most functions", control("limit", { type: "number", min: 1, max: 50, placeholder: "8" })),
    field("Most tokens", control("max_tokens", { type: "number", min: 1, placeholder: "8000" })),
    field(
      "Lowest score",
      control("min_score", { type: "number", min: 0, max: 1, step: "any", placeholder: "automatic" }),
    ),
    field("Namespaces", control("namespaces", { placeholder: "all" })),
    checkbox("Read-only", { name: "read_only", checked: Boolean(draft.read_only) }),
    checkbox("Flat names", { name: "flat", checked: Boolean(draft.flat) }),
  );
  const open = Object.entries(draft).some(([name, value]) => name !== "goal" && value);
  const details = h("details", { open }, h("summary", "Options"), fields);
  fields.addEventListener("invalid", () => (details.open = true), { capture: true });
  return details;
}

function optionsOf(values) {
  const options = {};
  for (const name of ["limit", "max_tokens", "min_score"])
    if (values[name]) options[name] = Number(values[name]);
  for (const name of ["read_only", "flat"]) if (values[name]) options[name] = true;
  const namespaces = typedNames(values.namespaces);
  return namespaces ? { ...options, namespaces } : options;
}

async function introductionView(place, searchFor) {
  const [{ tools }, goals] = await Promise.all([place.api.get("/tools"), ideas(place)]);
  const advice = "Word it as a model would: an action and its object. Give each need its own sentence.";
  const chips = goals.map((goal) => button(goal, () => searchFor(goal), "chip"));
  return h(
    "div.columns",
    h("div.card", empty("playground", "Type a goal", advice, chips)),
    card("What the model is told of this catalog", null, codeBlock("Declaration", tools[0].description)),
  );
}

/** The names of three functions from across the catalog, as words. */
async function ideas(place) {
  if (place.project.functions > MAX_FUNCTIONS_FOR_IDEAS) return [];
  const searchable = (await loadFunctions(place)).filter(({ eager }) => !eager);
  return searchable
    .filter((_, at) => at % Math.ceil(searchable.length / 3) === 0)
    .map(({ name }) => name.replace(/[_-]+|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
}
