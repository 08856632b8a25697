// Modal dialogs. The browser keeps the focus inside, closes them on Escape and gives the focus back.

import { fill, h } from "./dom.js";
import { field, input } from "./forms.js";
import { notice } from "./states.js";
import { toastFailure } from "./toasts.js";
import { button, iconButton, whileBusy } from "./widgets.js";

export function openDialog(title, ...content) {
  const close = iconButton("close", "Close", () => dialog.close());
  const attributes = { "aria-label": title, onclose: () => dialog.remove() };
  const dialog = h("dialog", attributes, h("h2", title), content, close);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Shows a failure in `element`, or as a toast if its dialog was closed meanwhile. */
export function showingIn(element) {
  return (error) => (element.isConnected ? fill(element, notice("bad", error.message)) : toastFailure(error));
}

/** Closes once `submit(values)` has succeeded. A failure shows in the dialog, and what was typed stays. */
export function formDialog({ title, content, verb, look = "primary", submit }) {
  const fault = h("div");
  const confirm = h(`button.button.${look}`, verb);
  const onsubmit = (event) => {
    event.preventDefault();
    const attempt = async () => {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    };
    whileBusy(confirm, attempt, showingIn(fault));
  };
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form.stack", { onsubmit }, content, fault, h("div.actions.end", cancel, confirm));
  const dialog = openDialog(title, form);
  (form.querySelector("input, select, textarea") ?? cancel).focus();
}

/** With `typed`, that name must be typed first: it is for what cannot be brought back. */
export function confirmDanger({ title, warning, verb, typed, action }) {
  const oninput = () => proof.setCustomValidity(proof.value === typed ? "" : `Type ${typed} exactly.`);
  const proof = input({ required: true, oninput });
  const content = [h("p", warning), typed && field(["Type ", h("code", typed), " to confirm"], proof)];
  formDialog({ title, content, verb, look: "danger", submit: action });
}
