// Numbers, times and the server's sentences, for people.

import { h } from "./dom.js";

export const number = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
export const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

const RELATIVE = new Intl.RelativeTimeFormat("en");
const UNIT_SECONDS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };

export function time(iso) {
  const moment = new Date(iso);
  const seconds = (moment - Date.now()) / 1000;
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, size]) => Math.abs(seconds) >= size) ?? [];
  const text = unit ? RELATIVE.format(Math.round(seconds / size), unit) : "just now";
  return h("time", { datetime: iso, title: moment.toLocaleString() }, text);
}

/** A message in which names stand between backticks. */
export const sentence = (message) =>
  message.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

/** What a user or a model wrote: it may be in any script, and must not reorder the text around it. */
export const userText = (text) => h("bdi", text);
