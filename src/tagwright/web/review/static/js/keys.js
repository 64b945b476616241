// The keyboard. Letters always start a keyword, so no command is a bare letter.

import { redo, undo } from "./decisions.js";
import { isDialogOpen, showDialog } from "./dialog.js";
import { $, el } from "./dom.js";
import { focusGrid, positionBelow } from "./grid.js";
import { closeLarge, isLarge, toggleLarge } from "./large.js";
import { copyKeywords, pasteKeywords } from "./panel.js";
import { answer } from "./seeking.js";
import { selectSimilar } from "./similar.js";
import { moveTo, select, selectMore, state, stepShoot } from "./state.js";
import { acceptSure, choose, explainNext } from "./suggestions.js";
import { setMode } from "./views.js";
import { previewWrite } from "./writing.js";

const CTRL = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";

const HELP = {
  Keywording: [
    [["1–9"], "Accept a suggestion"],
    [["Shift", "1–9"], "Reject it"],
    [["0"], "Accept all at 80% or more"],
    [["a–z"], "Type keywords (Enter first, if one starts with a digit). Commas divide them; “>” makes levels"],
    [[".", ","], "Show why, for the next or the previous suggestion"],
    [[CTRL, "C / V"], "Copy keywords; paste them on the selection"],
    [[CTRL, "Z"], "Undo; with Shift, redo"],
    [[CTRL, "S"], "Write to files"],
  ],
  Photos: [
    [["←", "↑", "↓", "→"], `Move; with Shift, select a run; with ${CTRL}, keep the selection`],
    [["PgUp", "PgDn"], "Previous or next shoot; Home and End go to the ends"],
    [[CTRL, "Space"], "Add the photo to the selection, or take it out"],
    [["="], "Select similar photos; again for more"],
    [[CTRL, "A"], "Select the shoot; again for all"],
    [["Space"], "Large view"],
    [[CTRL, "F"], "Filter by keyword"],
    [["Esc"], "Back"],
  ],
  "By keyword": [
    [[CTRL, "K"], "Enter or leave this view; with several photos selected, it looks among them"],
    [["Space"], "Tick the photo; with Shift, large view"],
    [["Enter", "Delete"], "The ticked photos show the keyword; they do not"],
  ],
};

function showHelp() {
  const line = ([names, meaning]) => [el("span", {}, ...names.map((name) => el("kbd", {}, name))), el("span", {}, meaning)];
  const sections = Object.entries(HELP).map(([title, keys]) => el("section", {}, el("h3", {}, title), ...keys.flatMap(line)));
  showDialog("Keys", [el("div", { className: "keys" }, ...sections)]);
}

const DESTINATIONS = {
  ArrowLeft: () => state.cursor - 1,
  ArrowRight: () => state.cursor + 1,
  ArrowUp: () => positionBelow(-1),
  ArrowDown: () => positionBelow(1),
  Home: () => 0,
  End: () => Infinity,
};

const ANYWHERE = {
  "Ctrl+s": previewWrite,
  "Ctrl+k": () => setMode(state.mode === "shoots" ? "keyword" : "shoots"),
  "Ctrl+f": () => $("#filter-keyword").select(),
};

const OUTSIDE_FIELDS = {
  "Ctrl+z": (event) => (event.shiftKey ? redo() : undo()),
  "Ctrl+y": redo,
  "Ctrl+a": selectMore,
  "Ctrl+ ": () => moveTo(state.cursor, "toggle"),
  PageUp: () => stepShoot(-1),
  PageDown: () => stepShoot(1),
  Escape: () => (isLarge() ? closeLarge() : state.mode === "shoots" ? moveTo(state.cursor) : select([])),
  "?": showHelp,
};

const BY_MODE = {
  shoots: {
    " ": toggleLarge,
    Enter: () => $("#entry").focus(),
    "=": selectSimilar,
    ".": () => explainNext(1),
    ",": () => explainNext(-1),
    "Ctrl+c": copyKeywords,
    "Ctrl+v": pasteKeywords,
  },
  keyword: {
    " ": (event) => (event.shiftKey ? toggleLarge() : moveTo(state.cursor, "toggle")),
    Enter: () => answer("accepted"),
    Delete: () => answer("rejected"),
    Backspace: () => answer("rejected"),
  },
};

/** Digits go by the key's place, since Shift and the layout change what it types. */
function digitCommand(event) {
  const digit = (/^Digit(\d)$/.exec(event.code) ?? /^(\d)$/.exec(event.key))?.[1];
  if (!digit || state.mode !== "shoots" || event.ctrlKey || event.metaKey) return null;
  const rejects = event.shiftKey || event.altKey;
  if (digit === "0") return rejects ? null : acceptSure;
  return () => event.repeat || choose(digit - 1, rejects ? "rejected" : "accepted");
}

function commandFor(event) {
  const { target, key } = event;
  const ctrl = event.ctrlKey || event.metaKey;
  const name = ctrl ? `Ctrl+${key.toLowerCase()}` : key;
  if (ANYWHERE[name]) return ANYWHERE[name];
  if (target.matches("input, select")) return key === "Escape" && (() => leave(target));
  if (target.matches("button") && (name === "Enter" || name === " ")) return null;
  if (DESTINATIONS[key] && !event.altKey) {
    return () => {
      moveTo(DESTINATIONS[key](), event.shiftKey ? "range" : ctrl || state.mode === "keyword" ? "pass" : "only");
      focusGrid();
    };
  }
  return digitCommand(event) ?? BY_MODE[state.mode][name] ?? OUTSIDE_FIELDS[name];
}

function leave(field) {
  if (field === $("#entry")) field.value = "";
  focusGrid();
}

addEventListener("keydown", (event) => {
  if (isDialogOpen() || event.isComposing) return;
  const command = commandFor(event);
  if (command) {
    event.preventDefault();
    command(event);
  } else if (/^(\p{L}|Dead|Process)$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    const field = $(state.mode === "shoots" ? "#entry" : "#sought");
    field.focus(); // the letter then lands in it
    field.select();
  }
});

$("#help").onclick = showHelp;
