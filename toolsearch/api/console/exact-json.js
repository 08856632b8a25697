// JSON as it was written. `JSON.parse` moves keys such as "2" to the front and rounds long numbers, so
// whatever is shown or copied is read here: an object is a Map, and any scalar keeps its text.

export const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s"{}[\],:]+|[{}[\]]/g;

class Scalar {
  constructor(text) {
    this.text = text;
  }

  get value() {
    return JSON.parse(this.text);
  }
}

/** `text` comes from the server, so it is valid. */
export function parseExact(text) {
  const tokens = text.matchAll(TOKEN);
  const next = () => tokens.next().value[0];
  const read = (token) => {
    if (token === "{") {
      const members = new Map();
      for (let key; (key = next()) !== "}";) members.set(JSON.parse(key), read(next()));
      return members;
    }
    if (token === "[") {
      const items = [];
      for (let item; (item = next()) !== "]";) items.push(read(item));
      return items;
    }
    return new Scalar(token);
  };
  return read(next());
}

/** Indented, unless `margin` is null. */
export function printExact(node, margin = "") {
  if (node instanceof Scalar) return node.text;
  const inner = margin === null ? null : `${margin}  `;
  const colon = margin === null ? ":" : ": ";
  const [open, close] = node instanceof Map ? "{}" : "[]";
  const parts =
    node instanceof Map
      ? [...node].map(([key, value]) => JSON.stringify(key) + colon + printExact(value, inner))
      : node.map((item) => printExact(item, inner));
  if (margin === null || !parts.length) return open + parts.join(",") + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
}
