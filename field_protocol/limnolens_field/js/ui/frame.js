// What surrounds a screen: its title bar above, and its actions and tabs under the thumb.

import { waitingSamples } from "../data/outbox.js";
import { t } from "../text.js";
import { h, live } from "./dom.js";
import { icon } from "./icons.js";

const TABS = { home: "drop", sites: "pin", outbox: "outbox", guide: "book" };

function tabBar(current) {
  function tab([name, symbol]) {
    const waiting = name === "outbox" && waitingSamples().filter((one) => one.finished).length;
    const attributes = {
      href: `#/${name}`,
      id: `tab-${name}`,
      "aria-current": name === current && "page",
    };
    return h(
      "a",
      attributes,
      icon(symbol),
      t(`tab.${name}`),
      waiting && h("span.count", `${waiting}`),
    );
  }
  return live(() => Object.entries(TABS).map(tab), h("nav.tabs"));
}

function titleBar({ title, kicker, back, corner }) {
  const lead = back
    ? h("a.round", { href: `#${back}`, "aria-label": t("back") }, icon("back"))
    : h("span.logo", icon("drop"));
  return h(
    "header.bar",
    lead,
    h("div.grow", kicker && h("small", kicker), h("h1", { tabindex: -1 }, title)),
    corner,
  );
}

export function show(screen) {
  const { progress, body, actions, tab } = screen;
  const meter = progress && h("progress", { value: progress, "aria-label": screen.kicker });
  const bar = titleBar(screen);
  if (meter) bar.append(meter);
  const foot = h("footer", actions && h("div.actions", actions), tab && tabBar(tab));
  document.querySelector("dialog")?.close();
  document.getElementById("app").replaceChildren(bar, h("main.stack", body), foot);
  document.title = t("page_title", { title: bar.querySelector("h1").textContent });
  scrollTo(0, 0);
  bar.querySelector("h1").focus();
}
