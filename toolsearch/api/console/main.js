// Draws the page that the address names, whenever the address or the key changes.

import { signInPage } from "./pages/sign-in.js";
import { findPlace } from "./place.js";
import { settle } from "./route.js";
import { currentKey, signOut, takeKeyFromLink } from "./session.js";
import { shell } from "./shell.js";
import { closeDialogs } from "./ui/dialogs.js";
import { fill, h } from "./ui/dom.js";
import { failure, loading } from "./ui/states.js";
import { clearToasts } from "./ui/toasts.js";
import { button } from "./ui/widgets.js";

const app = document.getElementById("app");
let visit = new AbortController();

async function draw(signedOutBecause) {
  if (takeKeyFromLink()) return; // Signing in has drawn the page.
  visit.abort();
  const { signal } = (visit = new AbortController());
  closeDialogs();
  if (!currentKey()) {
    clearToasts();
    document.title = "Sign in · toolsearch";
    fill(app, signInPage(signedOutBecause));
    return app.querySelector("input").focus();
  }
  try {
    const place = await findPlace(signal);
    signal.throwIfAborted();
    await drawPage({ ...place, reload });
  } catch (error) {
    if (signal.aborted) return;
    const main = app.querySelector(".shell main");
    const leave = !main && button("Sign out", () => signOut());
    fill(main ?? app, h(main ? "div" : "main.alone", pageFailure(error, reload, leave)));
  }
}

async function drawPage(place) {
  const { page, project, refusal, signal } = place;
  const switcher = document.activeElement.closest(".switcher select")?.id;
  const main = h("main", { tabindex: -1 }, loading());
  fill(app, shell(place, main));
  document.getElementById(switcher)?.focus();
  document.title = [page.title, page.scope === "project" && project.name, "toolsearch"]
    .filter(Boolean)
    .join(" · ");
  if (refusal)
    return fill(main, pageFailure(refusal, null, h("a.button", { href: "#/" }, "Go to the start")));
  settle(place.linkTo(page.id, place.item));
  const content = await page.draw(place);
  signal.throwIfAborted();
  fill(main, content);
  if (!switcher) (main.querySelector("[data-start]") ?? main).focus({ preventScroll: true });
}

const pageFailure = (...details) => [h("h1.unseen", "This page did not open"), failure(...details)];

const reload = () => draw();

addEventListener("hashchange", reload);
addEventListener("session", (event) => {
  fill(app, loading()); // Nothing that the last key saw may stay.
  draw(event.detail);
});
addEventListener("keydown", (event) => {
  const field = document.querySelector("main input[type=search]");
  const taken = event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || !field || taken) return;
  event.preventDefault();
  field.focus();
  field.select();
});
reload();
