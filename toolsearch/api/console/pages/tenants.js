// The server's tenants, for the root key.

import { go, link } from "../route.js";
import { confirmDanger, formDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { time } from "../ui/format.js";
import { newNameField } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { empty } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { button, pageHeader } from "../ui/widgets.js";

export function tenants(place) {
  const create = button("New tenant", () => newTenant(place), "primary");
  const header = (action) =>
    pageHeader("Tenants", "Each has its own projects and keys, and sees nothing of the others.", action);
  if (!place.tenants.length) {
    return [
      header(),
      h("div.card", empty("tenants", "No tenants yet", "Make one for each team or customer.", create)),
    ];
  }
  const columns = {
    "Tenant.wide": ({ name }) => h("a.strong", { href: link("projects", name) }, name),
    "Created.when": ({ created_at }) => time(created_at),
    "Actions.end": ({ name }) => [
      h("a.button.small", { href: link("keys", name), "aria-label": `Keys of ${name}` }, "Keys"),
      button("Delete", () => confirmDelete(place, name), "small.risky", `Delete ${name}`),
    ],
  };
  return [header(create), h("div.card", table(place.tenants, columns))];
}

function newTenant({ server, tenants }) {
  const submit = async ({ name }) => {
    await server.under("tenants", name).send("PUT", "");
    toast(`Tenant \`${name}\` is ready.`);
    go(link("projects", name));
  };
  formDialog({ title: "New tenant", content: newNameField(tenants), verb: "Create", submit });
}

function confirmDelete({ server, reload }, name) {
  const action = async () => {
    await server.under("tenants", name).send("DELETE", "");
    toast(`Tenant \`${name}\` is deleted.`);
    reload();
  };
  const warning = "All its projects, catalogs, recorded searches and keys go with it, for good.";
  confirmDanger({ title: `Delete ${name}?`, warning, verb: "Delete the tenant", typed: name, action });
}
