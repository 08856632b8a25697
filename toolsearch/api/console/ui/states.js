// What stands in for content that is on its way, absent or failed.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

const FAILURES = {
  unreachable: "Cannot reach the server",
  not_found: "Not found",
  forbidden: "This key may not do that",
};

export const loading = (text = "Loading…") => h("p.loading", { role: "status" }, text);

export function empty(iconName, title, advice, ...actions) {
  return h("div.state", icon(iconName), h("h2", title), h("p", sentence(advice)), h("div.actions", actions));
}

export function failure(error, retry, ...actions) {
  const title = FAILURES[error.code] ?? "That did not work";
  const state = empty("alert", title, error.message, retry && button("Try again", retry), actions);
  return h("div.failure", { role: "alert" }, state);
}

/** `tone` is good, warn or bad. */
export function notice(tone, message, ...more) {
  const role = tone === "bad" ? "alert" : "status";
  return h(
    `div.notice.${tone}`,
    { role },
    icon(tone === "good" ? "done" : "alert"),
    h("p", sentence(message)),
    more,
  );
}

/** A place whose content is loaded. When loads overlap, the one that began last is shown. */
export function slot(selector = "div") {
  const element = h(selector);
  let latest = null;
  const show = async (load, meanwhile = loading()) => {
    const mine = (latest = Symbol());
    if (meanwhile) fill(element, meanwhile);
    element.ariaBusy = "true";
    let content;
    try {
      content = await load();
    } catch (error) {
      content = failure(error, () => show(load));
    }
    if (latest !== mine) return;
    element.ariaBusy = null;
    fill(element, content);
  };
  return { element, show };
}
