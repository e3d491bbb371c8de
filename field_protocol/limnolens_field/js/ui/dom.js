// Builds elements. Strings only ever become text nodes, so nobody's text can become markup.

import { onChange } from "../changes.js";

const present = (children) => children.flat(Infinity).filter(Boolean);

function fill(element, classes, rest) {
  const hasAttributes = rest[0]?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(hasAttributes ? rest[0] : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(rest.slice(hasAttributes ? 1 : 0)));
  return element;
}

/** `h("p.hint", {id: "x"}, "text", child)`. The attributes are optional; false children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

const regions = new Set();

/**
 * Keeps `box` filled with what `render` returns. Children that come out the same are left alone,
 * so that a tap is not lost: their handlers must look up current state rather than capture it.
 */
export function live(render, box = h("div.stack")) {
  function update() {
    const [fresh, focused] = [present([render()]), document.activeElement?.id];
    fresh.forEach((node, at) => {
      const old = box.children[at];
      if (!old) box.append(node);
      else if (!old.isEqualNode(node)) old.replaceWith(node);
    });
    while (box.children.length > fresh.length) box.lastChild.remove();
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  update();
  regions.add(update);
  return box;
}

export const endLiveRegions = () => regions.clear();

onChange(() => regions.forEach((update) => update()));
