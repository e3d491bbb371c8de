// Sites on a map, each marked with its newest value: solid if measured, hollow if estimated.

import { parameterName } from "../lib/catalogue.js";
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { icon } from "../parts/icons.js";
import { DECISIONS, describe, isEstimate, valueOf } from "../parts/values.js";
import { baseMap, hasPosition, latLng, marker } from "./base.js";

const MOST_NAMED = 30;

export function pin(decision, isHollow, name) {
  const look = DECISIONS[decision];
  const kind = look ? `${look.tone}.${isHollow ? "hollow" : "solid"}` : "blank";
  return h(`span.pin.${kind}`, look && icon(look.symbol), name && h("span.name", name));
}

/** Each site's newest sample that has the parameter and was not rejected, by site id. */
export function newestBySite(samples, parameter) {
  const usable = samples.filter((one) => one.review !== "rejected" && valueOf(one, parameter));
  return new Map(usable.reverse().map((sample) => [sample.site_id, sample]));
}

/** `samples` are newest first. `open(site, sample)` is called when a site is chosen. */
export function valuesMap(page, { outlines, sites, samples, parameter, open }) {
  const placed = sites.filter(hasPosition);
  const { element, map, isPlaced } = baseMap(page, outlines, placed);
  if (!isPlaced)
    return h("p.no-map", "No position is known yet. Sites appear here once they have one.");
  const newest = newestBySite(samples, parameter);
  for (const site of placed) {
    const sample = newest.get(site.id);
    const value = sample && valueOf(sample, parameter);
    const said = value && `${parameterName(parameter)}: ${describe(value)} (${day(sample.day)})`;
    const face = pin(
      value?.decision,
      value && isEstimate(value),
      placed.length <= MOST_NAMED && site.name,
    );
    const label = [h("strong", site.name), h("div", said)];
    marker(latLng(site), face, { label })
      .on("click", () => open(site, sample))
      .addTo(map);
  }
  return [
    element,
    newest.size > 0 && legend([...newest.values()].map((one) => valueOf(one, parameter))),
  ];
}

function legend(values) {
  const present = Object.keys(DECISIONS).filter((id) => values.some((one) => one.decision === id));
  return h(
    "p.legend",
    present.map((id) => h("span", pin(id, false), DECISIONS[id].label)),
    h("span.apart", h("span.pin.plain.solid"), "Measured"),
    h("span", h("span.pin.plain.hollow"), "Estimated from photos"),
  );
}
