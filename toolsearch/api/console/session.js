// The key in use. It is kept for this tab alone, and leaves it only in the Authorization header.

const STORED = "toolsearch.key";
export const ROLES = ["search", "publish", "admin", "root"];

export const currentKey = () => sessionStorage.getItem(STORED);

export const hasRole = (me, role) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);

export function signIn(key) {
  sessionStorage.setItem(STORED, key);
  dispatchEvent(new CustomEvent("session"));
}

export function signOut(reason) {
  sessionStorage.removeItem(STORED);
  dispatchEvent(new CustomEvent("session", { detail: reason }));
}

/** A link may carry `#key=KEY`. Browsers never send a fragment, and its history entry is overwritten. */
export function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (key === null) return false;
  location.replace("#/"); // Unlike `replaceState`, this counts as a redirect, which history pages leave out.
  signIn(key.trim());
  return true;
}
