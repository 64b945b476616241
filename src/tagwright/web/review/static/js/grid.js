// The grid. Only the rows in and near sight exist as elements.

import { api, coalesced } from "./api.js";
import { $, count, day, el, leaf, spelled } from "./dom.js";
import { openLarge } from "./large.js";
import { Layout } from "./layout.js";
import { loadPicture } from "./pictures.js";
import { currentPhoto, moveTo, on, photosOf, select, state } from "./state.js";

const SPARE_PIXELS = 300;
const SETTLE_MS = 80;

const [grid, sheet, size] = [$("#grid"), $("#sheet"), $("#size")];
const tiles = new Map(); // by photo
const headings = new Map(); // by shoot
let layout = new Layout([], 0, 1);
let drawnAt = 0;
let settling;

export const focusGrid = () => grid.focus({ preventScroll: true });

export const positionBelow = (step) => (state.photos.length ? layout.below(state.cursor, step) : 0);

function arrange() {
  layout = new Layout(state.shoots, grid.clientWidth, size.valueAsNumber);
  sheet.style.height = `${layout.height}px`;
  draw();
}

function draw() {
  const top = grid.scrollTop;
  const wanted = new Set();
  const place = (elements, key, make, box) => {
    if (!elements.has(key)) elements.set(key, sheet.appendChild(make(key)));
    const element = elements.get(key);
    for (const side in box) element.style[side] = `${Math.round(box[side])}px`;
    wanted.add(element);
    return element;
  };
  for (const row of layout.rowsBetween(top - SPARE_PIXELS, top + grid.clientHeight + SPARE_PIXELS)) {
    for (const shoot of row.shoots) place(headings, shoot, makeHeading, layout.headingBox(row, shoot));
    for (let position = row.start; position < row.start + row.count; position++) {
      const photo = state.photos[position];
      const tile = place(tiles, photo, makeTile, layout.tileBox(row, position));
      Object.assign(tile, { position, ariaPosInSet: position + 1, ariaSetSize: state.photos.length });
      tile.ariaSelected = state.selected.has(photo);
      tile.classList.toggle("cursor", position === state.cursor);
    }
  }
  for (const elements of [tiles, headings]) {
    for (const [key, element] of elements) {
      if (wanted.has(element)) continue;
      element.remove();
      elements.delete(key);
    }
  }
  grid.setAttribute("aria-activedescendant", tiles.get(currentPhoto())?.id ?? "");

  // While the scroll bar is being dragged past whole screens, nothing is fetched for them.
  clearTimeout(settling);
  const leapt = Math.abs(top - drawnAt) > grid.clientHeight;
  drawnAt = top;
  if (leapt) settling = setTimeout(fill, SETTLE_MS);
  else fill();
}

function makeHeading(shoot) {
  const title = shoot.title ?? (shoot.taken ? day(shoot.taken) : "No date");
  const note = shoot.note ?? [count(shoot.count, "photo"), shoot.folder].filter(Boolean).join(" · ");
  const onclick = () => {
    moveTo(shoot.start, "pass");
    select(photosOf(shoot));
  };
  const properties = { className: "shoot", role: "presentation", title: "Select these photos", onclick };
  return el("div", properties, el("b", {}, title), el("span", {}, note));
}

function makeTile(photo) {
  const tile = el(
    "div",
    { id: `photo-${photo}`, className: "tile", role: "option", stale: true },
    el("img", { alt: "", decoding: "async" }),
    el("div", { className: "caption" }, el("b"), el("span")),
    el("div", { className: "tick" }),
  );
  tile.onclick = (event) => {
    const toggles = event.ctrlKey || event.metaKey || event.target.matches(".tick") || state.mode === "keyword";
    moveTo(tile.position, event.shiftKey ? "range" : toggles ? "toggle" : "only");
  };
  tile.ondblclick = (event) => event.target.matches(".tick") || openLarge();
  return tile;
}

function fill() {
  caption();
  const hidden = (tile) => parseFloat(tile.style.top) + layout.tileHeight < drawnAt;
  const bare = [...tiles].filter(([, tile]) => !tile.firstChild.src);
  bare.sort(([, a], [, b]) => hidden(a) - hidden(b) || a.position - b.position);
  for (const [photo, tile] of bare) loadPicture(tile.firstChild, photo);
}

const caption = coalesced(async () => {
  const photos = [...tiles.keys()].filter((photo) => tiles.get(photo).stale);
  if (!photos.length) return;
  for (const photo of photos) tiles.get(photo).stale = false;
  for (const { photo, id, keywords, pending } of await api("captions", { photos })) {
    const tile = tiles.get(photo);
    if (!tile) continue;
    tile.ariaLabel = id;
    tile.title = [id, keywords.map(spelled).join(", ")].join("\n").trim();
    tile.classList.toggle("unwritten", pending);
    tile.querySelector("b").textContent = keywords.length || "";
    // The latest first: those that the whole shoot shares come earliest, and would fill the line.
    tile.querySelector("span").textContent = keywords.map(leaf).reverse().join(", ") || id.split("/").at(-1);
  }
});

let revealed;

function reveal() {
  if (state.photos.length) {
    const [top, bottom] = layout.span(state.cursor);
    grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, bottom - grid.clientHeight));
  }
  revealed = state.cursor;
}

function rearrange() {
  arrange();
  reveal();
  draw();
}

/** Of the photos that these changes name, or of all. */
function recaption(changes) {
  const changed = changes && new Set(changes.flatMap(({ photos }) => photos));
  for (const [photo, tile] of tiles) tile.stale ||= !changed || changed.has(photo);
  caption();
}

on("view", () => {
  rearrange();
  recaption();
});
on("selection", () => {
  if (revealed !== state.cursor) reveal();
  draw();
});
on("decided", recaption);
grid.addEventListener("scroll", draw, { passive: true });
size.oninput = rearrange;
size.onpointerup = focusGrid;
new ResizeObserver(rearrange).observe(grid);
