// Tying a goal to a function.

import { loadFunctions, matching } from "../functions.js";
import { openDialog, showingIn } from "../ui/dialogs.js";
import { h, withArrowKeys } from "../ui/dom.js";
import { counted, userText } from "../ui/format.js";
import { input } from "../ui/forms.js";
import { list } from "../ui/lists.js";
import { slot } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { button, whileBusy } from "../ui/widgets.js";
import { tryGoal } from "./drafts.js";

const SUGGESTIONS = 6;

/** `changed()` is called when it is taught, and again if that is undone. */
export async function teach(place, goal, path, changed) {
  const { id } = await place.api.send("POST", "/examples", { json: { goal, path } });
  const undo = async () => {
    await place.api.under("examples", id).send("DELETE", "");
    toast("Undone.");
    await changed();
  };
  const tryIt = place.page.id !== "playground" && button("Try it", () => tryGoal(place, goal), "small");
  toast(`Taught. That goal now leads to \`${path}\`.`, tryIt, button("Undo", undo, "small"));
  await changed();
}

/** Offers the closest functions, or any that is typed for. One click on a function teaches it. */
export function openTeaching(place, goal, changed) {
  const fault = h("div");
  const choices = slot("div.choices");
  const choose = (path) =>
    whileBusy(
      choices.element,
      async () => {
        await teach(place, goal, path, changed);
        dialog.close();
      },
      showingIn(fault),
    );
  const choice = ({ path, description }) =>
    h(
      "li",
      h(
        "button.row",
        { onclick: () => choose(path) },
        h("code.path", path),
        h("span.muted", userText(description)),
      ),
    );
  const offer = async () => {
    const typed = filter.value.trim();
    const found = typed ? await typedFor(place, typed) : await closest(place, goal);
    const caption = typed ? counted(found.length, "match", "matches") : "Closest to the goal";
    return [h("p.caption", caption), list("ul", found, choice, 30)];
  };
  const filter = input({
    type: "search",
    "aria-label": "Find a function",
    placeholder: "Find a function by name or description",
    oninput: () => choices.show(offer, null),
  });
  const quoted = h("blockquote", userText(goal));
  const question = h("p.muted", "Choose the function that this goal should find. It takes effect at once.");
  const dialog = openDialog(
    "Teach a goal",
    withArrowKeys(h("div.stack", quoted, question, filter, fault, choices.element)),
  );
  filter.focus();
  choices.show(offer);
}

async function typedFor(place, typed) {
  return matching(await loadFunctions(place), typed).filter(({ eager }) => !eager);
}

async function closest(place, goal) {
  const options = { min_score: 0, limit: SUGGESTIONS };
  const { hits } = await place.api.send("POST", "/search", { json: { goal, options } });
  return hits.length ? hits : typedFor(place, "");
}
