// Every page, the role it needs, and how much of an address it takes.

import { catalog } from "./catalog.js";
import { examples } from "./examples.js";
import { insights } from "./insights.js";
import { keys } from "./keys.js";
import { playground } from "./playground.js";
import { projects } from "./projects.js";
import { publish } from "./publish.js";
import { revisions } from "./revisions.js";
import { tenants } from "./tenants.js";

export const PAGES = [
  { id: "playground", title: "Playground", role: "search", scope: "project", draw: playground },
  { id: "catalog", title: "Catalog", role: "search", scope: "project", draw: catalog },
  { id: "insights", title: "Insights", role: "admin", scope: "project", draw: insights },
  { id: "examples", title: "Examples", role: "admin", scope: "project", draw: examples },
  { id: "publish", title: "Publish", role: "publish", scope: "project", draw: publish },
  { id: "revisions", title: "Revisions", role: "publish", scope: "project", draw: revisions },
  { id: "projects", title: "Projects", role: "search", scope: "tenant", draw: projects },
  { id: "keys", title: "Keys", role: "admin", scope: "tenant", draw: keys },
  { id: "tenants", title: "Tenants", role: "root", scope: "server", draw: tenants },
];
