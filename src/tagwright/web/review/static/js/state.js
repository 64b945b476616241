// What is on the stage and what is selected. Photos are the numbers that the server gave them.
//
// Events: "view" (other photos), "selection", "decided" (keywords changed), "status" (the server's, with the
// one before), "mode".

const listeners = {};
export const on = (event, listener) => (listeners[event] ??= []).push(listener);
export const emit = (event, detail) => listeners[event]?.forEach((listener) => listener(detail));

export const state = {
  mode: "shoots",
  status: {},
  photos: [],
  shoots: [], // runs of photos: { start, count, taken, folder } or { start, count, title, note }
  selected: new Set(),
  cursor: 0, // a position in photos
  anchor: 0,
};

/** Delays what reads the whole library, by half a second for 100,000 photos, so that the grid fills first. */
export const afterTheGrid = (load) => setTimeout(load, Math.min(state.status.photos / 200, 1000));

export const currentPhoto = () => state.photos[state.cursor];

export const shootAt = (position) => state.shoots.findLast((shoot) => shoot.start <= position);

export const photosOf = (shoot) => state.photos.slice(shoot.start, shoot.start + shoot.count);

/** Puts photos on the stage, keeping as much of `keep` ({ photo, selected }) as is among them. */
export function show({ photos, shoots }, keep = {}) {
  let end = 0;
  for (const shoot of shoots) [shoot.start, end] = [end, end + shoot.count];
  Object.assign(state, { photos, shoots });
  state.anchor = state.cursor = Math.max(0, photos.indexOf(keep.photo));
  const kept = photos.filter((photo) => keep.selected?.has(photo));
  emit("view");
  select(kept.length || state.mode === "keyword" ? kept : photos.slice(state.cursor, state.cursor + 1));
}

export function select(photos) {
  state.selected = new Set(photos);
  emit("selection");
}

/** Moves the cursor. `how` is "only", "range" (from the anchor), "toggle" or "pass" (select nothing). */
export function moveTo(position, how = "only") {
  if (!state.photos.length) return;
  state.cursor = Math.max(0, Math.min(position, state.photos.length - 1));
  if (how !== "range") state.anchor = state.cursor;
  const photo = currentPhoto();
  const run = state.photos.slice(Math.min(state.anchor, state.cursor), Math.max(state.anchor, state.cursor) + 1);
  if (how === "toggle" && state.selected.delete(photo)) return select(state.selected);
  const adding = how === "toggle" || (how === "range" && state.mode === "keyword");
  select(how === "pass" ? state.selected : adding ? [...state.selected, ...run] : run);
}

/** Selects the cursor's shoot, or everything if that is selected already. */
export function selectMore() {
  if (!state.photos.length) return;
  const shoot = photosOf(shootAt(state.cursor));
  select(shoot.every((photo) => state.selected.has(photo)) ? state.photos : shoot);
}

export function stepShoot(step) {
  const shoot = state.shoots[state.shoots.indexOf(shootAt(state.cursor)) + step];
  if (shoot) moveTo(shoot.start, state.mode === "keyword" ? "pass" : "only");
}
