// The panel for the selection: what it is, its keywords, and the ways to add to them.

import { api, coalesced } from "./api.js";
import { combo } from "./combo.js";
import { decide } from "./decisions.js";
import { $, count, el, keywordLabel, moment, spelled } from "./dom.js";
import { focusGrid } from "./grid.js";
import { on, state } from "./state.js";
import { say } from "./status.js";

const MEANINGS = {
  written: "In the file",
  pending: "Accepted, not yet written",
  applied: "Written without review, so not learned from",
  rejected: "Rejected",
};
let keywords = [];
let copied = [];

const refresh = coalesced(async (outdated) => {
  if (state.mode !== "shoots") return;
  const photos = [...state.selected];
  const answer = await api("selection", { photos });
  if (outdated()) return;
  keywords = answer.keywords;
  drawSubject(answer.first[0], photos.length);
  const chips = keywords.map((keyword) => chip(keyword, photos.length));
  const hadFocus = $("#keywords").contains(document.activeElement);
  $("#keywords").replaceChildren(...(chips.length ? chips : [el("li", { className: "hint" }, "None yet")]));
  if (hadFocus) focusGrid();
});

function drawSubject({ id = "", title, taken, camera } = {}, selected) {
  const one = selected === 1;
  $("#subject h2").textContent = one ? id.split("/").at(-1) : selected ? count(selected, "photo") : "Nothing selected";
  $("#subject p").textContent = one ? [title, taken && moment(taken), camera].filter(Boolean).join(" · ") : selected ? "Keywords go to all of them" : "";
  $("#subject div").title = one ? `${id}\n${$("#subject p").textContent}` : "";
}

function chip({ keyword, photos, kind }, selected) {
  const button = (symbol, verb, verdict) => {
    const label = `${verb} ${spelled(keyword)}`;
    return el("button", { ariaLabel: label, title: label, onclick: () => decide([keyword], verdict) }, symbol);
  };
  return el(
    "li",
    { className: `chip ${kind}`, title: MEANINGS[kind] },
    keywordLabel(keyword),
    photos < selected && el("small", {}, `${photos}/${selected}`),
    kind === "applied" ? button("✓", "Confirm", "accepted") : kind !== "rejected" && photos < selected && button("+", "Give all", "accepted"),
    kind === "pending" && button("×", "Remove", null),
    kind === "rejected" && button("↺", "Allow", null),
  );
}

export function copyKeywords() {
  copied = keywords.filter(({ kind }) => kind !== "rejected").map(({ keyword }) => keyword);
  say(`Copied ${count(copied.length, "keyword")}.`);
}

export const pasteKeywords = () => (copied.length ? decide(copied, "accepted") : say("Copy a photo’s keywords first."));

combo($("#entry"), {
  coins: true,
  several: true,
  pick(typed) {
    $("#entry").value = "";
    if (typed.length) decide(typed, "accepted");
    focusGrid();
  },
});

on("selection", () => {
  $("#entry").disabled = $("#similar").disabled = $("#enlarge").disabled = !state.selected.size;
  refresh();
});
on("decided", refresh);
