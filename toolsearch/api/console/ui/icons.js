// Line icons on a grid of 24.

const PATHS = {
  playground: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20",
  catalog: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  insights: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  examples: "M2.5 9.5 12 5l9.5 4.5L12 14zM6.5 12v4.5c3 2.7 8 2.7 11 0V12",
  publish: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v5h16v-5",
  revisions: "M4.5 8.5A8.2 8.2 0 1 1 4 13.5M4 4v5h5M12 8v4.5l3 2",
  projects: "M3.5 5.5h6l2 2.5h9v11h-17z",
  keys: "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M11.3 12.7 20 4M16.5 7.5l3 3",
  tenants: "M5 20V4h10v16M15 10h4v10M3 20h18M8.5 8h3M8.5 12h3M8.5 16h3",
  theme: "M20 14.5A8.3 8.3 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  close: "M6 6l12 12M18 6 6 18",
  alert: "M12 4 3 19.5h18zM12 10v4M12 16.8v.2",
  done: "M5 12.5l4.5 4.5L19 7.5",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
