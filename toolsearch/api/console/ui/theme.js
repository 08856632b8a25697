// Light or dark: the system's choice, until someone picks the other.

import { iconButton } from "./widgets.js";

const STORED = "toolsearch.theme";
const { style } = document.documentElement;

style.colorScheme = localStorage.getItem(STORED) ?? "";

export function themeButton() {
  return iconButton("theme", "Switch between light and dark", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const wanted = (style.colorScheme || system) === "dark" ? "light" : "dark";
    style.colorScheme = wanted === system ? "" : wanted;
    localStorage.setItem(STORED, style.colorScheme);
  });
}
