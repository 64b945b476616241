// The by-keyword panel: which keyword is sought, and the answers about the ticked photos.

import { api } from "./api.js";
import { combo } from "./combo.js";
import { decide } from "./decisions.js";
import { $, count, el, keywordLabel, leaf, spelled } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { focusGrid } from "./grid.js";
import { emit, on, select, state } from "./state.js";
import { loadVocabulary, mostUsed } from "./vocabulary.js";

const FREQUENT = 30;
let sought = "";

export const soughtKeyword = () => sought;

/** The photos most likely to be missing the keyword, as a view. */
export async function seek(filters) {
  $("#teaching").hidden = !sought;
  if (!sought) return null;
  const keyword = sought;
  const { photos, examples, has, ranked } = await api("missing", { keyword, filters });
  $("#teaching small").textContent = has ? `· on ${count(has, "photo")}` : "· none yet";
  $("#teaching .strip").replaceChildren(...examples.map(thumbnail));
  const note = ranked ? "most likely first" : "in no order yet: tick an example or two";
  return { photos, shoots: photos.length ? [{ count: photos.length, title: `Missing “${leaf(keyword)}”?`, note }] : [] };
}

function choose(keyword = "") {
  sought = keyword;
  $("#sought").value = spelled(keyword);
  emit("sought");
  focusGrid();
}

export function answer(verdict) {
  if (!sought) return;
  decide([sought], verdict);
  select([]);
}

combo($("#sought"), { coins: true, pick: ([keyword]) => choose(keyword) });
$("#sought").addEventListener("blur", () => ($("#sought").value = spelled(sought)));
$("#confirm").onclick = () => answer("accepted");
$("#refuse").onclick = () => answer("rejected");

on("selection", () => {
  const ticked = state.selected.size;
  $("#confirm").textContent = `Add “${leaf(sought)}”${ticked ? ` to ${count(ticked, "photo")}` : ""}`;
  $("#refuse").textContent = `Not “${leaf(sought)}”`;
  $("#confirm").disabled = $("#refuse").disabled = !ticked;
});
on("mode", () => state.mode === "keyword" && state.status.catalog && loadVocabulary());
on("vocabulary", () => {
  const chip = ({ keyword, photos }) =>
    el("button", { className: "chip", onclick: () => choose(keyword) }, keywordLabel(keyword), el("small", {}, photos.toLocaleString()));
  $("#frequent ul").replaceChildren(...mostUsed(FREQUENT).map((entry) => el("li", {}, chip(entry))));
  $("#frequent").hidden = !mostUsed(1).length;
});
