// The frames that every page is made of.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

export function heading(title, { about, back, actions } = {}) {
  return h(
    "header.heading",
    h(
      "div",
      back && h("a.back", { href: back[1] }, icon("back"), back[0]),
      h("h1", { tabindex: -1 }, title),
      about && h("p.about", about),
    ),
    actions && h("div.actions", actions),
  );
}

/** `title` is the words, or `{ title, about, actions }`. */
export function card(title, ...children) {
  const head = typeof title === "string" ? { title } : title;
  const text = h("div", h("h2", head.title), head.about && h("p.about", head.about));
  const actions = head.actions && h("div.actions", head.actions);
  return h("section.card", h("header", text, actions), children);
}

export function empty(symbol, title, next, ...actions) {
  const buttons = h("div.actions", actions);
  return h("section.empty", icon(symbol), h("h2", title), h("p", next), buttons);
}

/** `tone` is good, warn, bad or plain. */
export function callout(tone, ...children) {
  const symbol = { good: "check", warn: "alert", bad: "flag" }[tone];
  return h(`div.callout.${tone}`, symbol && icon(symbol), h("div", children));
}

export const badge = (tone, text, symbol) => h(`span.badge.${tone}`, symbol && icon(symbol), text);
export const quiet = (...children) => h("p.quiet", children);
export const twoLines = (first, second) => [h("div", first), second && h("div.small", second)];
export const bullets = (items) =>
  items.length > 0 &&
  h(
    "ul",
    items.map((one) => h("li", one)),
  );
export const fold = (title, ...children) => h("details", h("summary", title), children);

export function stat(label, value, note, href) {
  const parts = [h("span.small", label), h("strong", value), note && h("span.small", note)];
  return h(href ? "a.stat" : "div.stat", { href }, parts);
}

/** Pairs of label and value. Those with no value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return h(
    "dl.facts",
    known.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}
