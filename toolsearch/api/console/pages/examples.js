// The goals that have been taught.

import { functionLink } from "../parts/catalog-links.js";
import { tryGoal } from "../parts/drafts.js";
import { confirmDanger } from "../ui/dialogs.js";
import { download, h } from "../ui/dom.js";
import { time, userText } from "../ui/format.js";
import { table } from "../ui/lists.js";
import { empty } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { button, pageHeader } from "../ui/widgets.js";

export async function examples(place) {
  const { api, project, linkTo } = place;
  const taught = (await api.get("/examples")).examples.reverse();
  const save = async () =>
    download(`${project.name}-goals.jsonl`, await api.getText("/examples", { format: "goals" }));
  const about = "Goals that admins have tied to functions. Publishing leaves them in place.";
  const header = pageHeader("Examples", about, taught.length > 0 && button("Export as a goals file", save));
  if (!taught.length) {
    const advice = "When a goal misses its function, press Teach beside it in insights or in the playground.";
    const open = h("a.button.primary", { href: linkTo("insights") }, "See unmet goals");
    return [header, h("div.card", empty("examples", "Nothing has been taught yet", advice, open))];
  }
  const columns = {
    "Goal.wide": ({ goal }) => h("span.clamped", userText(goal)),
    Function: ({ path }) => functionLink(place, path),
    Author: ({ author }) => userText(author),
    "When.when": ({ created_at }) => time(created_at),
    "Actions.end": (example) => [
      button("Try", () => tryGoal(place, example.goal), "small.quiet"),
      button("Forget", () => confirmForget(place, example), "small.risky"),
    ],
  };
  return [header, h("div.card", table(taught, columns))];
}

function confirmForget({ api, reload }, { id, goal, path }) {
  const action = async () => {
    await api.under("examples", id).send("DELETE", "");
    toast("The example is forgotten.");
    reload();
  };
  const warning = [h("q", userText(goal)), " will no longer lead to ", h("code", path), "."];
  confirmDanger({ title: "Forget this example?", warning, verb: "Forget", action });
}
