// The reason for one suggestion, with the owner's own photos that led to it.

import { api, coalesced } from "./api.js";
import { $, leaf } from "./dom.js";
import { thumbnail } from "./pictures.js";

const strip = $("#why .strip");
const PAUSE_MS = 120; // photos are not fetched for every suggestion that the cursor or the pointer crosses
let wanted, timer;

export function explain(suggestion) {
  $("#why small").textContent = suggestion ? leaf(suggestion.keyword) : "";
  $("#why p").textContent = suggestion?.why ?? "";
  const same = suggestion?.keyword === wanted?.keyword && suggestion?.photo === wanted?.photo;
  wanted = suggestion;
  if (same) return;
  strip.replaceChildren();
  clearTimeout(timer);
  timer = setTimeout(fetchPhotos, PAUSE_MS);
}

const fetchPhotos = coalesced(async () => {
  if (!wanted) return;
  const { photo, keyword } = wanted;
  const photos = await api("why", { photo, keyword });
  if (photo === wanted?.photo && keyword === wanted.keyword) strip.replaceChildren(...photos.map(thumbnail));
});
