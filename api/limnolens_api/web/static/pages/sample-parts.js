// How lists of samples are shown, on whichever page.

import { parameterName, parameterOptions, parametersIn } from "../lib/catalogue.js";
import { h } from "../lib/dom.js";
import { clockTime, words } from "../lib/format.js";
import { valuesMap } from "../maps/values.js";
import { select } from "../parts/forms.js";
import { badge, card, twoLines } from "../parts/layout.js";
import { amount, decisionBadge, limitSentence, valueOf, waterColour } from "../parts/values.js";

export const REVIEWS = {
  pending: ["plain", "To review", "activity"],
  approved: ["good", "Approved", "check"],
  rejected: ["bad", "Rejected", "close"],
};

export const reviewBadge = (sample) => badge(...REVIEWS[sample.review]);
export const siteName = (sample) => sample.site ?? "No site";
export const siteOptions = (sites) => sites.map((site) => [site.id, site.name]);
export const shownParameter = ({ query }, samples) =>
  query.parameter ?? parametersIn(samples)[0] ?? "turbidity";

export function photoCount({ photos_accepted, photos_needed }) {
  return photos_accepted > photos_needed
    ? `${photos_accepted} good`
    : `${photos_accepted} of ${photos_needed} good`;
}

export function sampleColumns({ link }, parameter) {
  return {
    Sample: (one) =>
      twoLines(h("a", { href: link(`samples/${one.id}`) }, siteName(one)), clockTime(one.taken_at)),
    Water: (one) => twoLines(waterColour(one.colour), `Photos: ${photoCount(one)}`),
    [parameterName(parameter)]: (one) => amount(valueOf(one, parameter)),
    Decision: (one) => decisionBadge(valueOf(one, parameter)?.decision),
    Review: (one) => h("div.badges", reviewBadge(one), doubts(one)),
  };
}

function doubts({ observations, flags }) {
  return [
    observations.map((seen) => badge("bad", words(seen), "flag")),
    flags.map((flag) => badge("warn", words(flag.code), "alert")),
  ];
}

/** `listed` is a page of samples. */
export function latestValuesCard(
  page,
  { outlines, sites, listed, href = (site) => page.link(`sites/${site.id}`) },
) {
  const { items: samples, next } = listed;
  const parameter = shownParameter(page, samples);
  const onchange = ({ target }) =>
    page.go(page.section, { ...page.query, parameter: target.value });
  const options = parameterOptions([...new Set([parameter, ...parametersIn(samples)])]);
  const actions = select("parameter", options, parameter, { "aria-label": "Parameter", onchange });
  const limit = page.project.limits_in_force[parameter];
  const about = [limitSentence(limit), next && ` From the newest ${samples.length} samples.`];
  return card(
    { title: "Newest value at each site", about, actions },
    valuesMap(page, { outlines, sites, samples, parameter, href }),
  );
}
