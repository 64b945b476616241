// Nine numbered slots. While the selection stays, an open suggestion keeps its slot and only its score moves;
// the best newcomer takes the slot of one that was decided, once the pointer has left it. They are
// put in order again after a decision made elsewhere, such as a typed keyword, when no finger is on its way to one.

import { api, coalesced } from "./api.js";
import { decide } from "./decisions.js";
import { $, el, keywordLabel, spelled } from "./dom.js";
import { on, state } from "./state.js";
import { say } from "./status.js";
import { explain } from "./why.js";

const SLOTS = 9;
const SURE = 0.8;
const NONE = { suggestions: [], seen: false };

const list = $("#suggestions");
let slots = []; // { keyword, score, why, new, photo, verdict }
let offered = [];
let seen = false; // whether they draw on the picture
let model = 0; // the fit that they come from
let reorder = false;
let pointed = null;
let explained = 0;

const rows = Array.from({ length: SLOTS }, (_, index) => {
  const click = (verdict) => (event) => event.detail > 1 || choose(index, event.shiftKey ? "rejected" : verdict, event.detail > 0);
  const parts = ["label", "meter", "score"].map((className) => el("span", { className }));
  parts.splice(1, 0, el("em", { title: "You have not used this keyword before" }, "new"));
  const row = el(
    "li",
    { className: "vacant" },
    el("button", { className: "accept", onclick: click("accepted") }, el("kbd", {}, `${index + 1}`), ...parts),
    el("button", { className: "reject", title: `Reject (Shift+${index + 1})`, onclick: click("rejected") }, "×"),
  );
  row.onpointerenter = () => point((pointed = index));
  row.onpointerleave = () => {
    pointed = null;
    refill();
  };
  row.addEventListener("focusin", () => point(index));
  return list.appendChild(row);
});

/** The slots belong to an earlier selection, so no key may act on them. */
const isStale = () => list.ariaBusy === "true";

/** A guess from before indexing had got far gives up its slot, once it is no longer offered at all. */
const stands = (slot) => slot?.verdict || offered.some(({ keyword }) => keyword === slot?.keyword);

const refresh = coalesced(async (outdated) => {
  if (state.mode !== "shoots") return;
  const answer = state.selected.size ? await api("suggestions", { photos: [...state.selected] }) : NONE;
  if (outdated()) return;
  if (isStale() || ((reorder || (answer.seen && !seen)) && pointed === null)) [slots, explained] = [[], pointed ?? 0];
  [offered, seen, reorder] = [answer.suggestions, answer.seen, false];
  if (model !== state.status.model) slots = slots.map((slot, index) => (index === pointed || stands(slot) ? slot : null));
  model = state.status.model;
  for (const slot of slots) if (slot?.stored) slot.settled = true;
  list.ariaBusy = false;
  refill();
  drawHints();
});

function drawHints() {
  $("#basis").textContent = seen || !offered.length ? "" : "· without the picture so far";
  $("#no-suggestions").hidden = offered.length > 0;
  $("#no-suggestions").textContent = !state.selected.size
    ? "Select a photo to see suggestions."
    : state.status.indexing
      ? "Suggestions are on their way. You can type keywords meanwhile."
      : "Nothing to suggest. Type a keyword, and tagwright learns from it.";
}

function refill() {
  const current = new Map(offered.map((suggestion) => [suggestion.keyword, suggestion]));
  const kept = rows.map((_, index) => {
    const slot = slots[index];
    if (!slot) return null;
    if (slot.verdict && !slot.settled) return slot;
    if (current.has(slot.keyword)) return current.get(slot.keyword);
    if (!slot.verdict) return { ...slot, score: Math.min(slot.score, offered.at(-1)?.score ?? 0) };
    return index === pointed && slot.clicked ? slot : null;
  });
  const newcomers = offered.filter(({ keyword }) => !kept.some((slot) => slot?.keyword === keyword));
  slots = kept.map((slot) => slot ?? newcomers.shift());
  draw();
}

function draw() {
  rows.forEach((row, index) => {
    const slot = slots[index];
    row.className = slot ? [slot.verdict, slot.score >= SURE && "sure", index === explained && "explained"].filter(Boolean).join(" ") : "vacant";
    if (!slot) return;
    const percent = `${Math.max(1, Math.min(99, Math.round(slot.score * 100)))}%`;
    if (row.dataset.keyword !== slot.keyword) row.querySelector(".label").replaceChildren(keywordLabel(slot.keyword));
    row.dataset.keyword = slot.keyword;
    row.style.setProperty("--score", percent);
    row.querySelector("em").hidden = !slot.new;
    row.querySelector(".score").textContent = { accepted: "✓", rejected: "" }[slot.verdict] ?? percent;
    row.firstChild.ariaLabel = `Accept ${spelled(slot.keyword)}, ${percent}${slot.new ? ", new" : ""}`;
    row.lastChild.ariaLabel = `Reject ${spelled(slot.keyword)}`;
  });
  explain(slots[explained]);
}

function point(index) {
  explained = index;
  draw();
}

export const explainNext = (step) => point((explained + step + SLOTS) % SLOTS);

function settle(indexes, verdict, clicked) {
  const chosen = indexes.map((index) => (slots[index] = { ...slots[index], verdict, clicked, stored: false, settled: false }));
  draw();
  decide(chosen.map((slot) => slot.keyword), verdict)?.then(() => chosen.forEach((slot) => (slot.stored = true)));
}

export function choose(index, verdict, clicked = false) {
  if (slots[index] && !isStale() && slots[index].verdict !== verdict) settle([index], verdict, clicked);
}

export function acceptSure() {
  const sure = [...slots.keys()].filter((index) => slots[index]?.score >= SURE && !slots[index].verdict);
  if (sure.length && !isStale()) settle(sure, "accepted", false);
  else say("No suggestion is at 80% or more.");
}

on("selection", () => {
  list.ariaBusy = true;
  refresh();
});
on("decided", () => {
  reorder = !slots.some((slot) => slot?.verdict && !slot.stored);
  refresh();
});
on("status", (before) => {
  const moved = (counter) => before[counter] !== state.status[counter];
  if (moved("model") || moved("indexing") || (moved("embedded") && !seen)) refresh();
});
