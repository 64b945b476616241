// Sends decisions in the order they were made, and keeps what takes each back. The history outlasts a reload.

import { api } from "./api.js";
import { $, count, leaf } from "./dom.js";
import { emit, moveTo, select, state } from "./state.js";
import { complain, say, showPending } from "./status.js";

const STEPS_STORED = 200;
const VERBS = { accepted: "Add", rejected: "Reject", null: "Take back" };

// A step is { label, changes } or, for a write to files, { label, write: true }.
const { done, undone } = JSON.parse(sessionStorage.getItem(location.pathname)) ?? { done: [], undone: [] };
let queue = Promise.resolve();

/** Runs a job once all earlier decisions are stored. */
export function inTurn(job) {
  queue = queue.then(job).catch(complain).finally(remember);
  return queue;
}

function remember() {
  for (const [button, steps] of [[$("#undo"), done], [$("#redo"), undone]]) {
    button.disabled = !steps.length;
    button.title = steps.at(-1)?.label ?? "";
  }
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify({ done: done.slice(-STEPS_STORED), undone }));
  } catch {
    sessionStorage.removeItem(location.pathname); // too large to keep; it lasts until the page is reloaded
  }
}

async function send(changes, exact = false) {
  try {
    const { reverse, pending } = await api("decisions", { changes, exact });
    showPending(pending);
    return reverse;
  } finally {
    emit("decided", changes);
  }
}

export function record(step) {
  done.push(step);
  undone.length = 0;
}

export function decide(keywords, verdict, photos = [...state.selected]) {
  if (!photos.length || !keywords.length) return say("Select a photo first.");
  const what = keywords.length > 3 ? count(keywords.length, "keyword") : keywords.map((k) => `“${leaf(k)}”`).join(", ");
  return inTurn(async () => {
    const changes = await send(keywords.map((keyword) => ({ photos, keyword, verdict })));
    const changed = new Set(changes.flatMap((change) => change.photos));
    const label = `${VERBS[verdict]} ${what}, ${count(changed.size, "photo")}`;
    if (changes.length) record({ label, changes });
    say(changes.length ? `Stored: ${label}` : "Nothing to change.");
  });
}

function travel(from, to, word) {
  return inTurn(async () => {
    const step = from.at(-1);
    if (!step) return say("Nothing to take back.");
    if (step.write) return emit("undo-write");
    to.push({ label: step.label, changes: await send(step.changes, true) });
    from.pop();
    say(`${word}: ${step.label}`);
    if (state.mode === "shoots") showPhotos(new Set(step.changes.flatMap((change) => change.photos)));
  });
}

function showPhotos(photos) {
  const first = state.photos.findIndex((photo) => photos.has(photo));
  if (first < 0 || [...photos].every((photo) => state.selected.has(photo))) return;
  moveTo(first, "pass");
  select(state.photos.filter((photo) => photos.has(photo)));
}

/** Drops the latest write from the history, once the files are restored. */
export function forgetWrite() {
  const at = done.findLastIndex((step) => step.write);
  if (at >= 0) done.splice(at, 1);
}

export const undo = () => travel(done, undone, "Undone");
export const redo = () => travel(undone, done, "Redone");

$("#undo").onclick = undo;
$("#redo").onclick = redo;
remember();
