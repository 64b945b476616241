// Fills the stage, by shoot or by keyword, through the filters. Photos stay until a filter changes.

import { api, coalesced } from "./api.js";
import { combo } from "./combo.js";
import { $, count, el, spelled } from "./dom.js";
import { focusGrid } from "./grid.js";
import { seek, soughtKeyword } from "./seeking.js";
import { afterTheGrid, currentPhoto, emit, on, show, state } from "./state.js";
import { describe } from "./status.js";

const NOTHING = { photos: [], shoots: [] };
const UNFILTERED = { show: "all", folder: "", keyword: "" };
const PLACE = `${location.pathname}place`;

const remembered = JSON.parse(sessionStorage.getItem(PLACE)) ?? {};
let filters = remembered.filters ?? UNFILTERED;
let place = { photo: remembered.photo }; // in the view by shoot
let among = null; // the selection that the view by keyword was entered with, which stands in for the filters
let left = null; // the view by shoot, which comes back as it was: its "untagged" photos may be half done
let resumed = null;
let loading = true;

const load = coalesced(async (outdated) => {
  if (!state.status.catalog) return;
  const byKeyword = state.mode === "keyword";
  loading = true;
  drawEmpty();
  try {
    const view = byKeyword ? ((await seek(among ? { among } : filters)) ?? NOTHING) : (resumed ?? (await api("view", { filters })));
    if (!byKeyword) [left, resumed] = [view, null];
    if (!outdated()) show(view, byKeyword ? { selected: state.selected } : place);
  } finally {
    loading = false;
    drawEmpty();
  }
});

function emptiness() {
  const { catalog, photos, problem, task, indexing, root } = state.status;
  if (!catalog && problem) return ["This folder cannot be read", problem];
  if (!catalog) return ["Reading the folder…", task ? describe(task) : ""];
  if (!photos) return ["No photos here", `tagwright found none in ${root}. Start it again on a folder that holds photos.`];
  if (state.mode === "keyword" && !soughtKeyword()) return ["Choose a keyword", "You will see the photos most likely to be missing it."];
  if (loading) return ["Looking…", ""];
  if (among) return ["Nothing left to check", "These photos are all decided.", { label: "Look beyond them", run: widen }];
  if (Object.keys(filters).some((name) => filters[name] !== UNFILTERED[name])) {
    return ["No photos match", "Loosen a filter to see more.", { label: "Clear the filters", run: () => filter(UNFILTERED) }];
  }
  if (indexing) return ["Still looking at the photos", "Matches appear here as indexing goes on."];
  return ["Nothing left to check", `Every photo has “${spelled(soughtKeyword())}”, or was marked as not showing it.`];
}

function drawEmpty() {
  $("#empty").hidden = state.photos.length > 0;
  if (state.photos.length) return;
  const [title, advice, action] = emptiness();
  $("#empty h2").textContent = title;
  $("#empty p").textContent = advice;
  Object.assign($("#empty button"), { hidden: !action, textContent: action?.label, onclick: action?.run });
}

function drawFilters() {
  $("#filter-state").value = filters.show;
  $("#filter-folder").value = filters.folder;
  $("#filter-keyword").value = spelled(filters.keyword);
}

function filter(changes) {
  [filters, left, resumed] = [{ ...filters, ...changes }, null, null];
  drawFilters();
  load();
}

async function loadFolders() {
  const folders = (await api("folders")).map((folder) => el("option", { value: folder }, folder));
  $("#filter-folder").replaceChildren(el("option", { value: "" }, "All folders"), ...folders);
  drawFilters();
}

function confine(photos) {
  among = photos;
  Object.assign($("#among"), { hidden: !among, textContent: among && `Among the ${count(among.length, "selected photo")} ×` });
}

function widen() {
  confine(null);
  load();
}

export function setMode(mode) {
  if (mode !== state.mode) {
    confine(mode === "keyword" && state.selected.size > 1 ? [...state.selected] : null);
    document.body.dataset.mode = state.mode = mode;
    for (const name of ["shoots", "keyword"]) $(`#mode-${name}`).ariaPressed = name === mode;
    resumed = mode === "shoots" ? left : null;
    show(NOTHING);
    emit("mode");
    load();
  }
  if (mode === "keyword") $("#sought").select();
  else focusGrid();
}

for (const [name, menu] of [["show", $("#filter-state")], ["folder", $("#filter-folder")]]) {
  let pointed = false; // chosen with the pointer, the next key is meant for the photos
  menu.onpointerdown = () => (pointed = true);
  menu.onblur = () => (pointed = false);
  menu.onchange = () => {
    filter({ [name]: menu.value });
    if (pointed) focusGrid();
  };
}
combo($("#filter-keyword"), {
  pick([keyword = ""]) {
    filter({ keyword });
    focusGrid();
  },
});
$("#filter-keyword").addEventListener("input", ({ target }) => target.value || filter({ keyword: "" }));
$("#filter-keyword").addEventListener("blur", drawFilters);
$("#among").onclick = widen;
$("#mode-shoots").onclick = () => setMode("shoots");
$("#mode-keyword").onclick = () => setMode("keyword");

on("selection", () => {
  if (state.mode === "shoots" && state.photos.length) place = { photo: currentPhoto(), selected: state.selected };
});
on("sought", () => {
  show(NOTHING);
  load();
});
on("decided", () => state.mode === "keyword" && load());
on("status", (before) => {
  if (state.status.catalog && before.catalog !== state.status.catalog) {
    left = resumed = null;
    load();
    afterTheGrid(loadFolders);
  } else if (state.mode === "keyword" && !state.photos.length && before.embedded !== state.status.embedded) load();
  drawEmpty();
});
addEventListener("pagehide", () => sessionStorage.setItem(PLACE, JSON.stringify({ filters, photo: place.photo })));
