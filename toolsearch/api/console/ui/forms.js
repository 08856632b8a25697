// Labelled controls.

import { h } from "./dom.js";

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function checkbox(label, attributes, hint) {
  return h(
    "label.check",
    h("input", { type: "checkbox", ...attributes }),
    h("span", label, hint && h("small", hint)),
  );
}

export function input(attributes) {
  return h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
}

/** `choices` are pairs of a value and its label. */
export function select(choices, current, attributes = {}) {
  return h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === current }, label)),
  );
}

/** The name of a new tenant or project. A `PUT` to one that exists would pass for a creation. */
export function newNameField(existing) {
  const hint = "Letters, digits, dots, dashes and underscores. It cannot be changed later.";
  const oninput = () =>
    control.setCustomValidity(
      existing.some(({ name }) => name === control.value) ? "That name is taken." : "",
    );
  const pattern = String.raw`[A-Za-z0-9][A-Za-z0-9_.\-]*`;
  const control = input({ name: "name", required: true, maxlength: 64, pattern, title: hint, oninput });
  return field("Name", control, hint);
}

/** The names in a list that is typed with commas or spaces; undefined if there are none. */
export function typedNames(text) {
  return text.match(/[^\s,]+/g) ?? undefined;
}
