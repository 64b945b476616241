// The one modal dialog.

import { $, el } from "./dom.js";

const dialog = $("#dialog");

export const isDialogOpen = () => dialog.open;

export const closeDialog = () => dialog.close();

/** Shows or redraws it. `actions` are { label, run, primary }; a button that closes it is added. */
export function showDialog(title, body, actions = []) {
  const asks = actions.some((action) => action.primary);
  const close = { label: asks ? "Cancel" : "Close", run: closeDialog };
  const buttons = [...actions.filter((action) => !action.primary), close, ...actions.filter((action) => action.primary)];
  const focused = dialog.open && document.activeElement;
  $("#dialog-title").textContent = title;
  $("#dialog-body").replaceChildren(...body.filter(Boolean));
  $("#dialog-buttons").replaceChildren(
    ...buttons.map(({ label, run, primary }) => el("button", { className: primary ? "primary" : "", onclick: run }, label)),
  );
  if (!dialog.open) dialog.showModal();
  (focused && $("#dialog-body").contains(focused) ? focused : $("#dialog-buttons").lastChild).focus();
}
