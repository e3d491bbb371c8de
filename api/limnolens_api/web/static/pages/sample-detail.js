// All that is known of one sample, for its own page and for review.

import { parameterName } from "../lib/catalogue.js";
import { h } from "../lib/dom.js";
import { moment, number, position, words } from "../lib/format.js";
import { bullets, callout, card, facts, fold, quiet, twoLines } from "../parts/layout.js";
import { valuesTable, waterColour } from "../parts/values.js";
import { reviewBadge } from "./sample-parts.js";
import { photosCard } from "./sample-photos.js";

const POSITION_SOURCES = {
  given: "As entered",
  gnss: "The phone's GNSS",
  pin: "Chosen on a map",
  exif: "The photo's tags",
  site: "The site's position",
};
const CALIBRATIONS = {
  card: "Card",
  "white-sheet": "White sheet",
  paper: "The paper's ratio",
  none: "None",
};

export function sampleDetail(page, sample) {
  const seen = sample.observations.map(words).join(", ").toLowerCase();
  return [
    sample.flagged &&
      callout(
        "bad",
        h("strong", `The collector reported: ${seen}.`),
        " A bloom can look like debris, so look at the rejected photos too.",
      ),
    sample.flags.map((flag) => callout("warn", flag.message)),
    h(
      "div.split",
      h("div.stack", photosCard(page, sample), measured(page, sample), estimated(sample)),
      record(page, sample),
    ),
  ];
}

function measured({ link }, { measurements }) {
  const none = quiet(
    "No lab result or meter reading yet. ",
    h("a", { href: link("lab") }, "Import lab results"),
    ".",
  );
  return card("Measured", measurements.length ? valuesTable("Measured", measurements) : none);
}

function estimated({ estimates, advice, notice }) {
  const { given = [], withheld = [] } = Object.groupBy(estimates, (one) =>
    one.decision === "unreliable" ? "withheld" : "given",
  );
  const names = withheld.map((one) => parameterName(one.parameter)).join(", ");
  return card(
    { title: "Estimated from the photos", about: "A measured value outranks an estimate." },
    given.length ? valuesTable("Estimated", given) : quiet("There is no estimate for this sample."),
    withheld.length > 0 &&
      fold(`No reliable estimate for: ${names}`, valuesTable("Unreliable", withheld)),
    bullets(advice.map((one) => one.message)),
    h("p.small", notice),
  );
}

function record({ link, project }, sample) {
  const { accuracy_m, reviewer } = sample;
  const fix = [
    POSITION_SOURCES[sample.position_source],
    accuracy_m != null && `±${number(accuracy_m, 2)} m`,
  ];
  const reviewed = reviewer && `${reviewer.name}, ${moment(sample.reviewed_at, project.time_zone)}`;
  const pairs = [
    ["Review", twoLines(reviewBadge(sample), reviewed)],
    ["Reason", sample.review_reason],
    ["Site", sample.site && h("a", { href: link(`sites/${sample.site_id}`) }, sample.site)],
    ["Position", twoLines(position(sample), fix.filter(Boolean).join(", "))],
    ["Colour", waterColour(sample.colour)],
    [
      "Calibration",
      CALIBRATIONS[sample.calibration] + (sample.sky_corrected ? ", sky removed" : ""),
    ],
    ["Bottom", sample.bottom_visible ? "Visible" : "Not visible"],
    ["Bottle", sample.bottle],
    [
      "Collector",
      h("a", { href: link("samples", { member_id: sample.collector.id }) }, sample.collector.name),
    ],
    ["Phone", sample.device],
    ["Notes", sample.notes],
  ];
  return card("Record", facts(pairs));
}
