// Where a sample has got to, in words, for every list that shows one.

import { asItCounts, takenAt } from "../data/notes.js";
import { isSent, outbox, refusalOf, unsentPhotos } from "../data/outbox.js";
import { discardSample } from "../data/samples.js";
import { listText, t, timeText, wording } from "../text.js";
import { endLiveRegions, h } from "./dom.js";
import { badge, callout, confirmFirst, redirect, rowLink, swatch } from "./parts.js";
import { decisionBadge } from "./values.js";

const pathOf = (sample) =>
  `/sample/${sample.id}/${sample.finished ? "result" : sample.step}`;

export const siteName = (sample) =>
  (isSent(sample) && sample.result.site) || asItCounts(sample).site || t("sample.no_site");

export const sampleTime = (sample) =>
  timeText(isSent(sample) ? sample.result.taken_at : takenAt(sample));

export function refusalText({ status, message }) {
  // A proxy's refusal comes bare; the server's own says which limit was passed.
  if (status === 413 && message) return t("refusal.detail", { message });
  const plain = message ? t("refusal.detail", { message }) : t("refusal.other", { status });
  return wording(`refusal.${status}`, plain);
}

export const delayText = () => {
  const { status } = outbox.delay;
  return status ? wording(`delay.${status}`, t("delay.server")) : t("delay.offline");
};

/** A result that the project has rejected, or that rests on too few photos, has no say. */
export const decisionOf = ({ review, status, decision, values }) => {
  const lacksPhotos = status !== "accepted" && values.some((value) => value.source === "estimate");
  return review === "rejected" || (lacksPhotos && decision === "complies") ? null : decision;
};

function stateBadge(sample) {
  if (refusalOf(sample)) return badge("bad", t("state.refused"));
  if (!sample.finished) return badge("plain", t("state.draft"));
  const count = unsentPhotos(sample).length;
  if (!isSent(sample))
    return badge("wait", count ? t("state.photos_waiting", { count }) : t("state.waiting"));
  const decision = decisionOf(sample.result);
  if (sample.observations?.length && decision !== "exceeds") return null;
  return decision && decision !== "no-limit"
    ? decisionBadge(decision)
    : badge("plain", t("state.sent"), "tick");
}

export const contactBadge = (observations) =>
  observations?.length > 0 && badge("bad", t("contact.badge"));

export const sampleRow = (sample) =>
  rowLink(
    pathOf(sample),
    swatch(sample.result?.colour),
    siteName(sample),
    h("small", sampleTime(sample)),
    h("span.badges", contactBadge(sample.observations), stateBadge(sample)),
  );

/** It depends on nothing but what the user saw: a bloom can look like debris in a photo. */
export function contactWarning({ observations, sentNotes }) {
  if (!observations?.length) return null;
  const signs = listText(observations.map((sign) => t(`sign.${sign}.seen`)));
  const reported = sentNotes?.observations.length ? t("contact.flagged") : t("contact.will_flag");
  return callout("bad", t("contact.title"), t("contact.advice", { signs }), reported);
}

export const askToDelete = (id) =>
  confirmFirst(t("delete.title"), t("delete.words"), t("delete.action"), async () => {
    endLiveRegions();
    await discardSample(id).finally(() => redirect("/home"));
  });
