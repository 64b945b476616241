// Selects the photos of a shoot that look like the one at the cursor. Asking again takes in more.

import { api } from "./api.js";
import { $, count } from "./dom.js";
import { currentPhoto, on, photosOf, select, shootAt, state } from "./state.js";
import { say } from "./status.js";

const [CLOSE, STEP] = [0.85, 0.05];
let reached = null;

export async function selectSimilar() {
  const photo = currentPhoto();
  if (photo === undefined) return;
  const photos = photosOf(shootAt(state.cursor));
  const cosines = await api("likeness", { photo, photos });
  const likeness = photos.map((other) => cosines[other] ?? 0);
  if (photo !== currentPhoto()) return;
  if (!likeness.some(Boolean)) return say("This picture has not been looked at yet.");

  const next = likeness.reduce((best, value) => (value < reached ? Math.max(best, value) : best), 0);
  const least = reached === null ? CLOSE : Math.min(reached - STEP, next || reached);
  select(photos.filter((other, at) => other === photo || (likeness[at] && likeness[at] >= least)));
  reached = least;
  const found = state.selected.size - 1;
  const more = state.selected.size < photos.length ? " Again for more." : "";
  say((found ? `Selected ${count(found, "similar photo")} too.` : "No close match in this shoot.") + more);
}

on("selection", () => (reached = null));
$("#similar").onclick = selectSimilar;
