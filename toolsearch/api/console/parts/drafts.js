// What each project's playground holds. Goals are users' text, so they stay out of addresses and storage.

import { go } from "../route.js";

const drafts = new Map();

addEventListener("session", () => drafts.clear());

export const draftOf = ({ api }) => drafts.get(api.url) ?? {};

export const keepDraft = ({ api }, values) => drafts.set(api.url, values);

export function tryGoal(place, goal) {
  keepDraft(place, { goal });
  go(place.linkTo("playground"));
}
