// What surrounds every page: the choice of tenant and project, the menu, and the key in use.

import { PAGES } from "./pages/index.js";
import { go, link } from "./route.js";
import { hasRole, signOut } from "./session.js";
import { h } from "./ui/dom.js";
import { select } from "./ui/forms.js";
import { icon } from "./ui/icons.js";
import { themeButton } from "./ui/theme.js";
import { badge, brand, iconButton } from "./ui/widgets.js";

export function shell(place, main) {
  const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the page");
  return h(
    "div.shell",
    h("header.sidebar", skip, brand(), switchers(place), menu(place), account(place.me)),
    main,
  );
}

function switchers({ me, page, tenants, tenant, projects, project }) {
  const projectPage = page.scope === "project" ? page.id : "playground";
  const tenantPage = page.scope === "server" ? "projects" : page.id;
  const switcher = (label, items, current, linkTo) => {
    const names = items.map(({ name }) => [name, name]);
    const onchange = (event) => go(linkTo(event.target.value));
    return h("label.switcher", h("span", label), select(names, current, { id: `switch-${label}`, onchange }));
  };
  return h(
    "div.switchers",
    tenant && me.role === "root" && switcher("Tenant", tenants, tenant, (name) => link(tenantPage, name)),
    project && switcher("Project", projects, project.name, (name) => link(projectPage, tenant, name)),
  );
}

function menu({ me, page, tenant, project, linkTo }) {
  const reachable = { project, tenant, server: true };
  const pages = PAGES.filter(({ role, scope }) => hasRole(me, role) && reachable[scope]);
  const item = ({ id, title }) =>
    h("a", { href: linkTo(id), "aria-current": id === page.id && "page" }, icon(id), title);
  const managing = pages.filter(({ scope }) => scope !== "project");
  return h(
    "nav",
    { "aria-label": "Pages" },
    pages.filter(({ scope }) => scope === "project").map(item),
    h("p.nav-heading", me.role === "root" ? "Manage" : `Tenant ${tenant}`),
    managing.map(item),
  );
}

function account(me) {
  const limit = me.namespaces && h("span.muted", `Only ${me.namespaces.join(", ")}`);
  return h(
    "div.account",
    h("div.identity", h("strong", me.name ?? `${me.prefix}…`), badge(`${me.role} key`), limit),
    themeButton(),
    iconButton("leave", "Sign out", () => signOut()),
  );
}
