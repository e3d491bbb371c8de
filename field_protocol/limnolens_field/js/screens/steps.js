// The four steps of taking a sample, and what they share.

import { protectStorage } from "../data/device.js";
import { discardSample, samples, samplesOf, startSample } from "../data/samples.js";
import { t } from "../text.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { button, go } from "../ui/parts.js";
import { askToDelete } from "../ui/sample-state.js";

const STEPS = ["place", "look", "photos", "extras"];

const isUntouched = (sample) =>
  !sample.finished &&
  sample.step === "place" &&
  !sample.contacted &&
  !sample.photos.length &&
  sample.bottomVisible === null;

export function newSampleButton(slug, site) {
  async function start({ currentTarget }) {
    currentTarget.disabled = true;
    protectStorage();
    const earlier = samplesOf(slug);
    const sample = await startSample(slug, { site, method: earlier[0]?.method }).finally(
      () => (currentTarget.disabled = false),
    );
    go(`/sample/${sample.id}/place`);
    for (const { id } of earlier.filter(isUntouched)) await discardSample(id);
  }
  return button("primary", site ? t("sample.new_here") : t("sample.new"), start, "camera");
}

export const stepAfter = (id, step) => `/sample/${id}/${STEPS[STEPS.indexOf(step) + 1]}`;

/** The frame of a step. It also notes the step, so that a killed tab resumes there. */
export function stepFrame(id, step) {
  const at = STEPS.indexOf(step);
  samples.set(id, { step });
  const discard = {
    type: "button",
    "aria-label": t("delete.title"),
    onclick: () => askToDelete(id),
  };
  return {
    title: t(`step.${step}`),
    kicker: t("step.count", { number: at + 1, count: STEPS.length }),
    progress: (at + 1) / STEPS.length,
    back: at ? `/sample/${id}/${STEPS[at - 1]}` : "/home",
    corner: h("button.round", discard, icon("bin")),
  };
}
