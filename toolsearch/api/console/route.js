// Addresses are `#/PAGE/TENANT/PROJECT/ITEM`, as far as a page needs. They hold names, never goals or keys.

export function link(...parts) {
  return `#/${parts.filter(Boolean).map(encodeURIComponent).join("/")}`;
}

export function readRoute() {
  // Every name is made of characters that an address holds as they are.
  const [page, tenant, project, item] = location.hash.split("/").slice(1);
  return { page, tenant, project, item };
}

export function go(address) {
  location.hash = address;
}

/** Changes the address without drawing the page again. */
export function settle(address) {
  history.replaceState(null, "", address);
}
