import { h } from "../lib/dom.js";

export const brand = () => h("div.brand", h("img", { src: "/web/icon.svg", alt: "" }), "Limnolens");
