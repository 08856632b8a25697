// The public HTTP API, which is all that the console uses.

import { currentKey, signOut } from "./session.js";

// Relative, so that the console also works behind a proxy that adds a prefix.
const V1 = new URL("../v1", location.href).href;

export class ApiError extends Error {
  constructor({ code, message, findings }) {
    super(message);
    this.code = code;
    this.findings = findings ?? [];
  }
}

/** The routes under one prefix. `signal` abandons reads; a write always runs to its end. */
export class Api {
  constructor(signal, url = V1) {
    this.signal = signal;
    this.url = url;
  }

  under(...parts) {
    return new Api(this.signal, [this.url, ...parts.map(encodeURIComponent)].join("/"));
  }

  async get(route, query) {
    return JSON.parse(await this.getText(route, query));
  }

  getText(route, query) {
    return this.text("GET", route, { query, signal: this.signal });
  }

  async send(method, route, options) {
    return JSON.parse((await this.text(method, route, options)) || "null");
  }

  /** The body as the server wrote it. `json` is a value to send; `body` is sent untouched, as `type`. */
  async text(method, route, { query, json, body, type = "application/json", revision, signal } = {}) {
    const key = currentKey();
    const headers = { Authorization: `Bearer ${key}`, "Content-Type": type };
    if (revision !== undefined) headers["If-Match"] = `"${revision}"`;
    const url = this.url + route + (query ? `?${new URLSearchParams(query)}` : "");
    try {
      if (!/^[ -~]+$/.test(key)) throw new ApiError(MALFORMED_KEY);
      return await exchange(url, { method, headers, body: body ?? JSON.stringify(json), signal });
    } catch (error) {
      if (error.code === "unauthorized" && key && key === currentKey()) signOut(error.message);
      throw error;
    }
  }
}

const MALFORMED_KEY = { code: "unauthorized", message: "That is not a key. Copy it again, whole." };

async function exchange(url, request) {
  let response, text;
  try {
    response = await fetch(url, { ...request, cache: "no-store" });
    text = await response.text();
  } catch {
    request.signal?.throwIfAborted();
    const message = "The server did not answer. Check that it is running and that you are online.";
    throw new ApiError({ code: "unreachable", message });
  }
  if (response.ok) return text;
  const ours = response.headers.get("Content-Type")?.includes("json") && JSON.parse(text).error;
  const message = `Something between you and the server answered with status ${response.status}.`;
  throw new ApiError(ours?.code ? ours : { code: "unreachable", message });
}
