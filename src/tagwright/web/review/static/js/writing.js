// "Write to files" and its undoing: first what would change, then the change.

import { api } from "./api.js";
import { forgetWrite, inTurn, record } from "./decisions.js";
import { showDialog } from "./dialog.js";
import { $, count, el, moment, spelled } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { emit, on } from "./state.js";
import { refreshStatus } from "./status.js";

const options = $("#write-options").content.firstElementChild.cloneNode(true);
const [application, embed] = options.querySelectorAll("select, input");

const paragraph = (text, className = "") => text && el("p", { className }, text);
const warnings = (texts) => texts.map((text) => paragraph(text, "warning"));

function changeList({ changes, files }, sign) {
  const item = (change) =>
    el(
      "li",
      {},
      change.photo !== null && thumbnail(change),
      el("div", {}, `${sign} ${change.keywords.map(spelled).join(", ")}`, el("small", {}, change.file)),
    );
  const more = files > changes.length && el("li", { className: "hint" }, `and ${count(files - changes.length, "more file")}`);
  return el("ul", { className: "changes" }, ...changes.map(item), more);
}

/** Runs one step of the dialog, in which any failure is then shown. */
const step = (title, job) =>
  inTurn(async () => {
    try {
      await job();
    } catch (error) {
      showDialog(title, warnings([error.message]));
    }
  });

export function previewWrite() {
  return step("Write to files", async () => {
    if (application.length === 1) {
      for (const [value, title] of Object.entries(await api("applications"))) application.append(el("option", { value }, title));
    }
    const plan = await api("plan/write", { application: application.value || null, embed: embed.checked });
    const actions = [
      plan.can_undo && { label: "Undo the last write…", run: previewUndo },
      plan.files && { label: `Write ${count(plan.files, "file")}`, primary: true, run: () => carryOut(plan, "write") },
    ].filter(Boolean);
    const idle = !plan.files && !plan.warnings.length;
    const summary = idle
      ? "Nothing is waiting. Keywords that you accept are stored at once, and gather here until you write them."
      : plan.files && `Adds ${count(plan.keywords, "keyword")} to ${count(plan.files, "file")}. Nothing is removed, and the write can be undone.`;
    showDialog("Write to files", [paragraph(summary), !idle && options, ...warnings(plan.warnings), changeList(plan, "+")], actions);
  });
}

function previewUndo() {
  const title = "Undo the last write";
  return step(title, async () => {
    const plan = await api("plan/undo", {});
    if (!plan) {
      forgetWrite();
      return showDialog(title, [paragraph("There is no write to undo.")]);
    }
    const summary = `Takes what was written on ${moment(plan.when)} back out of ${count(plan.files, "file")}.`;
    const restore = { label: `Restore ${count(plan.files, "file")}`, primary: true, run: () => carryOut(plan, "undo") };
    showDialog(title, [paragraph(summary), changeList(plan, "−")], [restore]);
  });
}

function carryOut(plan, action) {
  const [doing, done] = action === "write" ? ["Writing", "Wrote"] : ["Restoring", "Restored"];
  showDialog(`${doing} ${count(plan.files, "file")}…`, [el("progress", { ariaLabel: doing })]);
  return step(`${doing} failed`, async () => {
    const { files, failed } = await api("carry-out", { number: plan.number });
    if (action === "undo") forgetWrite();
    else if (files) record({ label: `Write ${count(files, "file")}`, write: true });
    emit("decided");
    await refreshStatus();
    showDialog(`${done} ${count(files, "file")}`, [files && paragraph(plan.advice), ...warnings(failed)]);
  });
}

options.onchange = previewWrite;
$("#write").onclick = previewWrite;
on("undo-write", previewUndo);
