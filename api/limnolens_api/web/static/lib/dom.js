// Builds elements. Strings always become text nodes, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";

const isShown = (child) => child != null && child !== false && child !== "";
const isAttributes = (first) => first?.constructor === Object;

/** `h("a.quiet", { href }, "text")`. Attributes are optional; children may be nested or absent. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS(SVG, tag), selector, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

let lastId = 0;
export const newId = () => `part-${++lastId}`;

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(isAttributes(rest[0]) ? rest.shift() : {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}
