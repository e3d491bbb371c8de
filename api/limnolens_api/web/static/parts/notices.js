// Short messages in the corner. A failure stays until it is dismissed.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 5000;
const tray = h("div.toasts", { role: "status" });
document.body.append(tray);

export const clearToasts = () => tray.replaceChildren();

export function toast(text) {
  const note = h("div.toast", icon("check"), h("span", text));
  tray.replaceChildren(note);
  setTimeout(() => note.remove(), SHOWN_MS);
}

export function toastError(error) {
  const dismiss = h("button.bare", { "aria-label": "Dismiss" }, icon("close"));
  const note = h("div.toast.bad", { role: "alert" }, h("span", error.message), dismiss);
  dismiss.addEventListener("click", () => note.remove());
  // Nothing outside an open dialog can be seen clearly or reached.
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (dialog) dialog.append(note);
  else tray.replaceChildren(note);
}
