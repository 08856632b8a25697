// Two texts, line against line.

import { codeBlock } from "./code.js";
import { h } from "./dom.js";

const CONTEXT_LINES = 3;
const MAX_CELLS = 4_000_000; // Past this, the differing middle is shown as removed and added whole.

export function diffBlock(name, before, after) {
  const lines = diffLines(...[before, after].map((text) => (text ? text.split("\n") : [])));
  const isShown = (at) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([mark]) => mark !== " ");
  const drawn = lines.map(([mark, text], at) => {
    if (isShown(at)) return h({ "+": "ins", "-": "del", " ": "span" }[mark] + ".line", `${mark} ${text}`);
    return (at === 0 || isShown(at - 1)) && h("span.line.muted", "  ⋯");
  });
  return codeBlock(name, drawn);
}

/** Pairs of a mark (" ", "-" or "+") and a line. */
export function diffLines(before, after) {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, fresh] = [before, after].map((lines) => lines.slice(head, lines.length - tail));
  const middle =
    old.length * fresh.length > MAX_CELLS
      ? [...marked("-", old), ...marked("+", fresh)]
      : aligned(old, fresh);
  return [
    ...marked(" ", before.slice(0, head)),
    ...middle,
    ...marked(" ", before.slice(before.length - tail)),
  ];
}

const marked = (mark, lines) => lines.map((line) => [mark, line]);

/** By the longest common subsequence: `common[i][j]` is its length from those two lines on. */
function aligned(old, fresh) {
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(fresh.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      common[i][j] =
        old[i] === fresh[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const lines = [];
  let [i, j] = [0, 0];
  while (i < old.length && j < fresh.length) {
    if (old[i] === fresh[j]) {
      lines.push([" ", old[i++]]);
      j++;
    } else lines.push(common[i + 1][j] >= common[i][j + 1] ? ["-", old[i++]] : ["+", fresh[j++]]);
  }
  return [...lines, ...marked("-", old.slice(i)), ...marked("+", fresh.slice(j))];
}
