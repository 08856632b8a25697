// Making and revoking a tenant's keys.

import { codeBlock } from "../ui/code.js";
import { confirmDanger, formDialog, openDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { time, userText } from "../ui/format.js";
import { field, input, select, typedNames } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { empty } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { badge, button, copyButton, pageHeader } from "../ui/widgets.js";

const DAY_MS = 86_400_000;
const LIFETIMES = [
  [1, "In a day"],
  [30, "In 30 days"],
  [90, "In 90 days"],
  [365, "In a year"],
];
const ROLES = [
  ["search", "search: for agents"],
  ["publish", "publish: also changes catalogs, for CI"],
  ["admin", "admin: also insights, projects and keys"],
];

export async function keys(place) {
  const all = (await place.tenantApi.get("/keys")).keys.reverse();
  const create = button("New key", () => newKey(place), "primary");
  const header = (action) => pageHeader("Keys", `Who may use ${place.tenant}, and for what.`, action);
  if (!all.length) {
    const advice = "Give each agent a search key, and CI a publish key.";
    return [header(), h("div.card", empty("keys", "No keys yet", advice, create))];
  }
  const columns = {
    Key: ({ id, name, prefix }) => [
      h(
        "div.line-up",
        h("strong", userText(name ?? "Unnamed")),
        id === place.me.id && badge("this key", "accent"),
      ),
      h("code.muted", `${prefix}…`),
    ],
    Role: ({ role }) => badge(role),
    Project: ({ project }) => project ?? h("span.muted", "All"),
    Namespaces: ({ namespaces }) => namespaces?.join(", ") ?? h("span.muted", "All"),
    "Created.when": ({ created_at }) => time(created_at),
    "Expires.when": expiry,
    "Actions.end": (key) =>
      button("Revoke", () => confirmRevoke(place, key), "small.risky", `Revoke ${key.name ?? key.prefix}`),
  };
  return [header(create), h("div.card", table(all, columns))];
}

function expiry({ expires_at }) {
  if (!expires_at) return "Never";
  return new Date(expires_at) < Date.now() ? badge("expired", "bad") : time(expires_at);
}

/** Offers only what this key can grant. What is left out, the server takes from this key. */
function newKey({ me, tenantApi, projects, reload }) {
  const after = (days) => new Date(Date.now() + days * DAY_MS);
  const lifetimes = LIFETIMES.filter(([days]) => !me.expires_at || after(days) < new Date(me.expires_at));
  const projectChoices = [
    ...(me.project ? [] : [["", "All projects"]]),
    ...projects.map(({ name }) => [name, name]),
  ];
  const content = [
    field(
      "Name",
      input({ name: "name", maxlength: 200, placeholder: "support-agent" }),
      "Shown as the author of what it changes.",
    ),
    field("Role", select(ROLES, "search", { name: "role" })),
    field("Project", select(projectChoices, "", { name: "project" })),
    field(
      "Namespaces",
      input({ name: "namespaces", placeholder: me.namespaces?.join(", ") ?? "all" }),
      "To limit it, list them with commas.",
    ),
    field(
      "Expires",
      select([["", me.expires_at ? "With this key" : "Never"], ...lifetimes], "", { name: "days" }),
    ),
  ];
  const submit = async ({ name, role, project, namespaces, days }) => {
    const json = {
      role,
      name: name.trim() || undefined,
      project: project || undefined,
      namespaces: typedNames(namespaces),
      expires_at: days ? after(days) : undefined,
    };
    showOnce((await tenantApi.send("POST", "/keys", { json })).key, reload);
  };
  formDialog({ title: "New key", content, verb: "Create", submit });
}

function showOnce(key, closed) {
  const block = codeBlock("The new key", key);
  const advice = h(
    "p",
    "This is the only time that it is shown. Clients read it from ",
    h("code", "TOOLSEARCH_KEY"),
    ".",
  );
  const done = button("Done", () => dialog.close(), "primary");
  const secret = h("div.secret", block, copyButton("Copy the key", key, block));
  const dialog = openDialog("Copy your new key", h("div.stack", advice, secret, h("div.actions.end", done)));
  dialog.addEventListener("close", closed);
}

function confirmRevoke({ me, tenantApi, reload }, { id, name, prefix }) {
  const action = async () => {
    await tenantApi.under("keys", id).send("DELETE", "");
    toast("The key is revoked.");
    reload();
  };
  const warning = [
    h("strong", userText(name ?? `${prefix}…`)),
    " stops working at once, and cannot be brought back.",
    id === me.id && " It is the key you are using, so you will be signed out.",
  ];
  confirmDanger({ title: "Revoke this key?", warning, verb: "Revoke", action });
}
