// Brief word of what happened, with what can be done next.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

const SHOWN_MS = 8000;
const region = document.getElementById("toasts");

export function toast(message, ...actions) {
  show("div.toast", "done", message, actions);
}

export function toastFailure(error) {
  // These two have already led to another page.
  if (error.name === "AbortError" || error.code === "unauthorized") return;
  show("div.toast.bad", "alert", error.message, []);
}

export const clearToasts = () => fill(region);

function show(selector, iconName, message, actions) {
  const close = h("button.icon-button", { "aria-label": "Dismiss" }, icon("close"));
  const onclick = (event) => event.target.closest("button") && element.remove();
  const element = h(selector, { onclick }, icon(iconName), h("p", sentence(message)), actions, close);
  const expire = () =>
    element.matches(":hover, :focus-within") ? setTimeout(expire, SHOWN_MS) : element.remove();
  setTimeout(expire, SHOWN_MS);
  fill(region, element);
}
