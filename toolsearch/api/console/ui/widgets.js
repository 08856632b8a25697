// The small pieces that pages are made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toastFailure } from "./toasts.js";

export const brand = () => h("div.brand", h("img", { src: "icon.svg", alt: "" }), "toolsearch");

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export function pageHeader(title, about, ...actions) {
  return h("div.page-header", h("div", h("h1", title), h("p.muted", about)), h("div.actions", actions));
}

export function card(title, aside, ...content) {
  const header = h("div.card-header", h("h2", title), h("div.actions", aside));
  return h("section.card", { "aria-label": title }, header, content);
}

/** Runs `action` unless `control` is still busy with the last. It stays enabled, so it keeps the focus. */
export async function whileBusy(control, action, onFailure = toastFailure) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } catch (error) {
    onFailure(error);
  } finally {
    control.ariaDisabled = null;
  }
}

/** `look` is a class or several: primary, danger, quiet, small. */
export function button(label, action, look = "plain", name = null) {
  const onclick = () => whileBusy(element, action);
  const element = h(`button.button.${look}`, { type: "button", "aria-label": name, onclick }, label);
  return element;
}

export function iconButton(iconName, name, onclick) {
  return h(
    "button.icon-button",
    { type: "button", "aria-label": name, title: name, onclick },
    icon(iconName),
  );
}

/** `source` is the element that shows the text. Over plain HTTP there is no clipboard, so it is selected. */
export function copyButton(name, text, source) {
  const copy = async () => {
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else getSelection().selectAllChildren(source);
    element.textContent = navigator.clipboard ? "Copied" : "Selected: copy it";
    setTimeout(() => (element.textContent = "Copy"), 2000);
  };
  const element = button("Copy", copy, "small", name);
  return element;
}

/** A bar that is filled to `share`, from 0 to 1. It decorates a number that stands beside it. */
export const meter = (share) => h("span.meter", { "aria-hidden": "true", "--share": share });
