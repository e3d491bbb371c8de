import { h, newId } from "../lib/dom.js";
import { button } from "./buttons.js";
import { form } from "./forms.js";
import { icon } from "./icons.js";

export function openDialog(title, content, kind = "") {
  const id = newId();
  const onclick = () => dialog.close();
  const close = h("button.bare.close", { "aria-label": "Close", onclick }, icon("close"));
  const dialog = h(
    `dialog.${kind}`,
    { "aria-labelledby": id },
    h("h2", { id }, title),
    content,
    close,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Closes once `onSubmit` has succeeded. */
export function formDialog({ title, onSubmit, size, ...options }, ...fields) {
  const submitted = async (values) => {
    await onSubmit(values);
    dialog.close();
  };
  const beside = button("Cancel", () => dialog.close(), { autofocus: options.kind === "danger" });
  const content = form({ ...options, onSubmit: submitted, beside }, fields);
  const dialog = openDialog(title, content, size);
  return dialog;
}

/** For what cannot be taken back. */
export function confirmDialog({ title, submit, onSubmit }, consequence, ...fields) {
  return formDialog({ title, submit, onSubmit, kind: "danger" }, h("p", consequence), fields);
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}
