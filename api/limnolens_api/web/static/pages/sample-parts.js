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

const NEWEST = { limit: 200 };

/** The newest samples as `items`, and as `visits` together with the lab's that have no sample. */
export async function newestVisits({ api }) {
  const [listed, alone] = await Promise.all([
    api.get("/samples", NEWEST),
    api.get("/lab/visits", NEWEST),
  ]);
  // Beyond where one list was cut, the other's values need not be a site's newest.
  const cuts = [listed.next && listed.items.at(-1), alone[NEWEST.limit - 1]].filter(Boolean);
  const visits = [...listed.items, ...alone]
    .filter((visit) => cuts.every((cut) => visit.day >= cut.day))
    .sort((a, b) => b.day.localeCompare(a.day));
  return { items: listed.items, visits, next: cuts.length > 0 };
}

/** `listed` is a page of samples, or what `newestVisits` gives. */
export function latestValuesCard(
  page,
  { outlines, sites, listed, href = (site) => page.link(`sites/${site.id}`) },
) {
  const [samples, { next }] = [listed.visits ?? listed.items, listed];
  const parameter = shownParameter(page, samples);
  const onchange = ({ target }) =>
    page.go(page.section, { ...page.query, parameter: target.value });
  const options = parameterOptions([...new Set([parameter, ...parametersIn(samples)])]);
  const actions = select("parameter", options, parameter, { "aria-label": "Parameter", onchange });
  const limit = page.project.limits_in_force[parameter];
  const about = [limitSentence(limit), next && ` From the newest ${samples.length} visits.`];
  return card(
    { title: "Newest value at each site", about, actions },
    valuesMap(page, { outlines, sites, samples, parameter, href }),
  );
}
