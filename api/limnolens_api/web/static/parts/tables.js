import { h } from "../lib/dom.js";
import { button } from "./buttons.js";

/** `columns` maps each heading to a function of a row. A heading of "Actions" is not shown. */
export function table(name, columns, rows) {
  const heads = Object.keys(columns).map((label) =>
    h("th", { scope: "col" }, label === "Actions" ? h("span.unseen", label) : label),
  );
  const body = h("tbody", bodyRows(columns, rows));
  const content = h("table", { "aria-label": name }, h("thead", h("tr", heads)), body);
  return h("div.scrolls", { tabindex: 0, role: "group", "aria-label": name }, content);
}

/** Starts with the page `first`, and asks `load(after)` for more. */
export function pagedTable(name, columns, first, load) {
  const element = table(name, columns, first.items);
  let after = first.next;
  const more = button("Show more", async () => {
    const page = await load(after);
    element.querySelector("tbody").append(...bodyRows(columns, page.items));
    after = page.next;
    if (!after) more.parentElement.remove();
  });
  return [element, after && h("div.more", more)];
}

/** On a narrow screen each row becomes a block, and each cell shows its `data-label`. */
function bodyRows(columns, rows) {
  const cell = ([label, content], row) =>
    label === "Actions"
      ? h("td", h("div.actions", content(row)))
      : h("td", { "data-label": label }, h("div", content(row)));
  return rows.map((row) =>
    h(
      "tr",
      Object.entries(columns).map((column) => cell(column, row)),
    ),
  );
}
