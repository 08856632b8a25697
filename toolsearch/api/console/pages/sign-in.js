// Asks for a key.

import { signIn } from "../session.js";
import { h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { field, input } from "../ui/forms.js";
import { notice } from "../ui/states.js";
import { brand } from "../ui/widgets.js";

const WHERE_FROM =
  "A new server prints its root key once, and `toolsearch keys create` makes others. Yours is kept in this tab only.";

export function signInPage(reason) {
  // The field has no name, so even a form that was submitted could not put the key in an address.
  const key = input({ type: "password", required: true, placeholder: "tsk_…" });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(key.value.trim());
  };
  return h(
    "main.alone",
    brand(),
    h(
      "form.card.stack.sign-in",
      { onsubmit },
      h("h1", "Sign in"),
      reason && notice("bad", reason),
      field("Key", key),
      h("button.button.primary", "Sign in"),
      h("p.muted", sentence(WHERE_FROM)),
    ),
  );
}
