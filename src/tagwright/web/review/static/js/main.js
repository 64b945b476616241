// Starts the app. Each module attaches itself to its part of the page; the keyboard imports them all.

import { ServerError } from "./api.js";
import { $ } from "./dom.js";
import { focusGrid } from "./grid.js";
import "./keys.js";
import { complain, watchStatus } from "./status.js";

const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
$("#theme").onclick = () => (localStorage.theme = root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark");

// A clicked button does not keep the focus, so that Space and Enter go on meaning the photos.
addEventListener("mousedown", ({ target }) => {
  if (target.closest("dialog, input, select, .combo")) return;
  setTimeout(() => document.activeElement.matches("button:not(dialog *), body") && focusGrid());
});
$("#dialog").addEventListener("close", focusGrid);
addEventListener("unhandledrejection", (event) => {
  complain(event.reason);
  if (event.reason instanceof ServerError) event.preventDefault();
});

focusGrid();
watchStatus();
