// The bottom bar: the server's progress, messages and problems.

import { api, coalesced } from "./api.js";
import { showDialog } from "./dialog.js";
import { $, count, el } from "./dom.js";
import { emit, on, state } from "./state.js";

const [STARTING_MS, BUSY_MS, IDLE_MS, MESSAGE_MS, PROBLEM_MS] = [60, 250, 2000, 6000, 10000];
let messageTimer, passing;

export function say(text) {
  $("#message").textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => $("#message").replaceChildren(), MESSAGE_MS);
}

export function complain(error) {
  passing = { text: error.message, until: Date.now() + PROBLEM_MS };
  drawProblem();
}

function drawProblem() {
  const lasting = state.status.catalog ? state.status.problem : null; // with no photos, the stage says it
  const text = (Date.now() < passing?.until ? passing.text : lasting) ?? "";
  if ($("#problem").textContent !== text) Object.assign($("#problem"), { textContent: text, hidden: !text });
}

export function describe({ label, done, total, unit, left }) {
  const amount = (number) => (unit === "bytes" ? `${Math.round(number / 1e6)} MB` : number.toLocaleString());
  const progress = total ? `: ${amount(done)} of ${amount(total)}` : done ? `: ${amount(done)}` : "…";
  const time = left > 5400 ? count(Math.round(left / 3600), "hour") : count(Math.ceil(left / 60), "minute");
  return label + progress + (left ? `, ${left < 60 ? "under a minute" : time} left` : "");
}

export function showPending(photos) {
  Object.assign($("#pending"), { textContent: photos.toLocaleString(), hidden: !photos });
  $("#write").title = `${count(photos, "photo")} with keywords to write`;
}

export const refreshStatus = coalesced(async () => {
  const [before, now] = [state.status, await api("status")];
  state.status = now;
  $("#library").textContent = now.name;
  document.title = `${now.name} – tagwright`;
  showPending(now.pending);
  $("#activity").hidden = !now.task;
  if (now.task) {
    $("#activity span").textContent = describe(now.task);
    if (now.task.total) $("#activity progress").value = now.task.done / now.task.total;
    else $("#activity progress").removeAttribute("value");
  }
  Object.assign($("#skipped"), { textContent: `${count(now.skipped, "file")} skipped`, hidden: !now.skipped });
  drawProblem();
  emit("status", before);
});

export async function watchStatus() {
  await refreshStatus().catch(complain);
  const { indexing, catalog, task } = state.status;
  setTimeout(watchStatus, !indexing ? IDLE_MS : catalog || task ? BUSY_MS : STARTING_MS);
}

on("selection", () => {
  const selected = state.selected.size ? ` · ${state.selected.size.toLocaleString()} selected` : "";
  $("#count").textContent = state.photos.length ? count(state.photos.length, "photo") + selected : "";
});

// Coming back from another program is when its changes are wanted.
addEventListener("focus", () => api("look-again", {}).then(refreshStatus));

$("#problem").onclick = () => ($("#problem").hidden = true);
$("#skipped").onclick = async () => {
  const items = (await api("skipped")).map((reason) => el("li", {}, reason));
  showDialog("Files that could not be read", [el("ul", { className: "changes" }, ...items)]);
};
