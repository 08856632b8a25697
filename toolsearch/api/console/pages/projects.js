// A tenant's projects and their settings.

import { go, link } from "../route.js";
import { hasRole } from "../session.js";
import { confirmDanger, formDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { number, userText } from "../ui/format.js";
import { checkbox, field, newNameField } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { empty, notice } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { badge, button, pageHeader } from "../ui/widgets.js";

const MAX_DESCRIPTION_CHARS = 1000;

export function projects(place) {
  const { me, tenant } = place;
  const mayChange = hasRole(me, "admin") && !me.namespaces;
  const create = mayChange && !me.project && button("New project", () => editProject(place), "primary");
  const header = (action) => pageHeader("Projects", `Each project of ${tenant} has one catalog.`, action);
  if (!place.projects.length) {
    const advice = create
      ? "Make one, then publish a catalog to it."
      : "An admin of this tenant can make one.";
    return [header(), h("div.card", empty("projects", "No projects yet", advice, create))];
  }
  const actions = (project) => [
    button("Settings", () => editProject(place, project), "small", `Settings of ${project.name}`),
    button("Delete", () => confirmDelete(place, project), "small.risky", `Delete ${project.name}`),
  ];
  const columns = {
    "Project.wide": ({ name, description }) => [
      h("a.strong", { href: link("playground", tenant, name) }, name),
      h("div.muted.clamped", userText(description)),
    ],
    "Functions.number": ({ functions }) => number(functions),
    "Revision.number": ({ revision }) => revision,
    Goals: ({ record_goals }) => (record_goals ? badge("recorded", "good") : badge("not recorded")),
    ...(mayChange && { "Actions.end": actions }),
  };
  return [header(create), h("div.card", table(place.projects, columns))];
}

/** Without `project`, it makes one. */
function editProject({ tenant, tenantApi, projects, reload }, project) {
  const loss = h(
    "div",
    { hidden: true },
    notice("warn", "Saving deletes the goals that were recorded so far."),
  );
  const onchange = (event) => (loss.hidden = event.target.checked || !project?.record_goals);
  const description = h(
    "textarea",
    { name: "description", rows: 3, maxlength: MAX_DESCRIPTION_CHARS },
    project?.description,
  );
  const content = [
    !project && newNameField(projects),
    field("Description", description, "Tells the model what the catalog covers."),
    checkbox(
      "Record goals",
      { name: "record", checked: project?.record_goals ?? true, onchange },
      "Keeps the text of unmet and weak goals, for this tenant's admins.",
    ),
    loss,
  ];
  const submit = async ({ name = project.name, description, record }) => {
    await tenantApi
      .under("projects", name)
      .send("PUT", "", { json: { description, record_goals: Boolean(record) } });
    toast(project ? "Saved." : `Project \`${name}\` is ready.`);
    if (project) reload();
    else go(link("publish", tenant, name));
  };
  formDialog({
    title: project ? `Settings of ${project.name}` : "New project",
    content,
    verb: project ? "Save" : "Create",
    submit,
  });
}

function confirmDelete({ me, tenantApi, reload }, { name }) {
  const action = async () => {
    await tenantApi.under("projects", name).send("DELETE", "");
    toast(`Project \`${name}\` is deleted.`);
    reload();
  };
  const own = me.project ? " That includes the key you are using." : "";
  const warning = `Its catalog, history, examples, recorded searches and keys go with it, for good.${own}`;
  confirmDanger({ title: `Delete ${name}?`, warning, verb: "Delete the project", typed: name, action });
}
