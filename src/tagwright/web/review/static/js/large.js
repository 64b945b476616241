// The large view of the photo at the cursor.

import { coalesced } from "./api.js";
import { $ } from "./dom.js";
import { pictureUrl } from "./pictures.js";
import { currentPhoto, moveTo, on, shootAt, state } from "./state.js";

const [figure, picture] = [$("#large"), $("#large-picture")];
let shown;

export const isLarge = () => !figure.hidden;

export function openLarge() {
  figure.hidden = false;
  draw();
}

export function closeLarge() {
  figure.hidden = true;
}

export const toggleLarge = () => (isLarge() ? closeLarge() : openLarge());

function draw() {
  const photo = currentPhoto();
  if (photo === undefined) closeLarge();
  if (!isLarge()) return;
  const shoot = shootAt(state.cursor);
  const parts = [`${state.cursor - shoot.start + 1} of ${shoot.count}`];
  if (state.mode === "keyword") parts.push(state.selected.has(photo) ? "✓ ticked" : "Space ticks it");
  else if (state.selected.size > 1) parts.push(`keywords go to all ${state.selected.size} selected`);
  $("#large figcaption").textContent = parts.join(" · ");
  if (photo === shown) return;

  // The grid's thumbnail stands in until the large picture is ready; then the next one is fetched ahead.
  shown = photo;
  picture.alt = "The photo at the cursor";
  picture.src = pictureUrl(photo);
  sharpen();
}

const sharpen = coalesced(async () => {
  const photo = shown;
  const large = Object.assign(new Image(), { src: pictureUrl(photo, "large") });
  const decoded = await large.decode().then(() => true, () => false);
  if (photo !== shown) return;
  if (decoded) picture.src = large.src;
  else picture.alt = "This picture cannot be shown";
  const next = state.photos[state.cursor + 1];
  if (next !== undefined) new Image().src = pictureUrl(next, "large");
});

const step = (by) => moveTo(state.cursor + by, state.mode === "keyword" ? "pass" : "only");

on("selection", draw);
on("mode", closeLarge);
$("#large-previous").onclick = () => step(-1);
$("#large-next").onclick = () => step(1);
$("#large-close").onclick = picture.ondblclick = closeLarge;
$("#enlarge").onclick = toggleLarge;
