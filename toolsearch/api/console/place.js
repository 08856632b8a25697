// Turns an address into a page, a tenant and a project that this key may use.

import { Api, ApiError } from "./api.js";
import { PAGES } from "./pages/index.js";
import { link, readRoute } from "./route.js";
import { hasRole } from "./session.js";

let last = {}; // Pages whose address names no tenant or project stay with these.

const pageNamed = (id) => PAGES.find((page) => page.id === id);
const named = (list, name) => list.find((each) => each.name === name);

export async function findPlace(signal) {
  const route = readRoute();
  const server = new Api(signal);
  const me = await server.get("/me");
  const tenants = me.role === "root" ? (await server.get("/tenants")).tenants : [{ name: me.tenant }];
  const tenant = (named(tenants, route.tenant ?? last.tenant) ?? tenants[0])?.name;
  const tenantApi = tenant && server.under("tenants", tenant);
  const projects = tenant ? (await tenantApi.get("/projects")).projects : [];
  const project =
    named(projects, route.project ?? last.project) ??
    projects.find(({ functions }) => functions) ??
    projects[0];
  last = { tenant, project: project?.name };

  let page = pageNamed(route.page) ?? PAGES[0];
  if (!tenant) page = pageNamed("tenants");
  else if (page.scope === "project" && !project) page = pageNamed("projects");

  const linkTo = (id, item) => {
    const { scope } = pageNamed(id);
    return link(id, scope !== "server" && tenant, scope === "project" && project.name, item);
  };
  const api = project && tenantApi.under("projects", project.name);
  const place = { me, page, tenants, tenant, projects, project, item: route.item };
  return { ...place, server, tenantApi, api, signal, linkTo, refusal: refusal(route, place) };
}

/** A link to something that is gone must not quietly open another project. */
function refusal(route, { me, page, tenant, project }) {
  if ((route.tenant && route.tenant !== tenant) || (route.project && route.project !== project?.name)) {
    const name = [route.tenant, route.project].filter(Boolean).join("/");
    return new ApiError({
      code: "not_found",
      message: `\`${name}\` does not exist, or this key may not see it.`,
    });
  }
  if (hasRole(me, page.role)) return null;
  const message = `This page needs a key with the ${page.role} role, and this key's is ${me.role}.`;
  return new ApiError({ code: "forbidden", message });
}
