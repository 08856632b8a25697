// Upload a catalog file, read the plan, publish.

import { changeBadges, changeList, countBreaking } from "../parts/changes.js";
import { findingsCard } from "../parts/findings.js";
import { confirmDanger } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { counted, number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { loading, notice, slot } from "../ui/states.js";
import { toastFailure } from "../ui/toasts.js";
import { button, card, pageHeader } from "../ui/widgets.js";

const POLL_MS = 1000;

export function publish(place) {
  const stage = slot("div.stack");
  const review = (file, preface) =>
    stage.show(
      async () => [preface, await planView(place, file, publishFile)],
      loading(`Checking ${file.name}…`),
    );
  const publishFile = async (file, revision) => {
    try {
      const result = await place.api.send("PUT", "/catalog", {
        ...file.content,
        revision,
        query: { wait: false },
      });
      stage.show(() => publishedView(place, result, result.revision !== revision));
    } catch (error) {
      if (error.code !== "stale_revision") throw error;
      review(
        file,
        notice(
          "warn",
          "Someone changed the catalog meanwhile, so nothing was published. Here is the new plan.",
        ),
      );
    }
  };
  const extent = place.me.namespaces
    ? `the namespaces ${place.me.namespaces.join(", ")}`
    : "the whole catalog";
  return [
    pageHeader(
      "Publish",
      `A file replaces ${extent} of ${place.tenant}/${place.project.name}. You see the plan first, and any revision can be restored.`,
    ),
    dropZone(review),
    stage.element,
  ];
}

function dropZone(review) {
  const take = async (chosen) => {
    if (!chosen) return;
    try {
      // Its bytes are read once and sent as they are, so what is published is what was planned.
      const type = /\.json$/i.test(chosen.name) ? "application/json" : "application/yaml";
      review({ name: chosen.name, content: { body: await chosen.arrayBuffer(), type } });
    } catch {
      toastFailure(new Error(`${chosen.name} cannot be read. For a folder, use \`toolsearch apply\`.`));
    }
    picker.value = ""; // So that the same file can be chosen again, once it is fixed.
  };
  const onchange = () => take(picker.files[0]);
  const picker = h("input.unseen", { type: "file", accept: ".json,.yaml,.yml", onchange });
  const ondrop = (event) => {
    event.preventDefault();
    const { files } = event.dataTransfer;
    if (files.length > 1)
      toastFailure(new Error("Drop one file. For several, use `toolsearch apply` on their folder."));
    else take(files[0]);
  };
  return h(
    "label.drop",
    { ondrop, ondragover: (event) => event.preventDefault() },
    picker,
    icon("publish"),
    h("strong", "Choose a catalog file, or drop it here"),
    h(
      "span.muted",
      "JSON or YAML. To start from an MCP server or OpenAPI, run ",
      h("code", "toolsearch import"),
      " first.",
    ),
  );
}

async function planView(place, file, publishFile) {
  let plan;
  try {
    plan = await place.api.send("POST", "/plan", { ...file.content, signal: place.signal });
  } catch (error) {
    if (error.code === "unreachable") throw error;
    const cause = error.findings.length
      ? "Fix its errors, and choose it again."
      : error.message.replace(/^body\.yaml/, () => file.name);
    return [
      notice("bad", `${file.name} cannot be published. ${cause}`),
      findingsCard(error.findings, placeInFile),
    ];
  }
  const { changes, findings, revision } = plan;
  const breaking = countBreaking(changes);
  const action = () => publishFile(file, revision);
  const warning = `This removes or breaks ${counted(breaking, "function")} of ${place.project.name}. Calls that work now may fail afterwards.`;
  const confirm = () =>
    confirmDanger({ title: "Publish breaking changes?", warning, verb: "Publish anyway", action });
  const go = button("Publish", breaking ? confirm : action, "primary");
  return [
    changes.length
      ? card(`Plan for ${file.name}`, [changeBadges(changes), go], changeList(changes))
      : notice(
          "good",
          `${file.name} has the same functions as the catalog, so publishing can change only their order.`,
          go,
        ),
    findingsCard(findings, placeInFile),
  ];
}

const placeInFile = ({ path, pointer }) => [path && h("code.path", path), h("code.muted", pointer)];

function publishedView(place, { revision, embedding }, isNew) {
  const links = h(
    "div.actions",
    h("a.button.small", { href: place.linkTo("revisions", revision) }, "See the revision"),
    h("a.button.small", { href: place.linkTo("playground") }, "Try it"),
  );
  const progress = h("div");
  followEmbedding(place, progress, embedding).catch((error) => fill(progress, notice("warn", error.message)));
  return [
    notice(
      "good",
      isNew ? `Published as revision ${revision}.` : `Nothing changed: it is still revision ${revision}.`,
      links,
    ),
    progress,
  ];
}

async function followEmbedding({ api }, element, { done, total }) {
  while (done < total) {
    const bar = h("progress", { value: done, max: total, "aria-label": "Embedding" });
    const text = `Embedded ${number(done)} of ${counted(total, "function")}. The rest are found by their words meanwhile, and you can leave this page.`;
    fill(element, h("div.card.padded.stack", bar, h("p.muted", text)));
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (!element.isConnected) return;
    ({ done, total } = await api.get("/embedding"));
  }
  fill(element, h("p.muted", { role: "status" }, "Every function is ready to be found."));
}
