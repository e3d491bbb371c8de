import { formData, pause } from "../lib/api.js";
import { catalogue } from "../lib/catalogue.js";
import { fill, h } from "../lib/dom.js";
import { chosenFiles, droppedFiles, planSamples } from "../lib/folders.js";
import { count } from "../lib/format.js";
import { button, dropZone, fileButton, linkButton } from "../parts/buttons.js";
import { input } from "../parts/forms.js";
import { badge, callout, card, heading, twoLines } from "../parts/layout.js";
import { table } from "../parts/tables.js";
import { photoCount } from "./sample-parts.js";

const RETRY_WAITS_MS = [1000, 5000, 30_000];
const LAYOUT = `survey/
  North jetty/         a folder for each site
    IMG_0412.jpg       photos of the water
    reference.jpg      the white sheet, if there was no card
    sky.jpg            optional
    bottle.txt         optional: the bottle's label
  Boathouse/
    2026-03-14/        a folder for each visit, if there were several
    2026-04-11/`;

export default function uploadPage(page) {
  const work = h("div.stack");
  const plan = async (found) => {
    const samples = await planSamples(found);
    if (!samples.length)
      throw new Error(`There are no photos in that (${catalogue.photo_suffixes.join(", ")}).`);
    fill(work, planCard(page, samples));
  };
  const choose = (files) => plan(chosenFiles(files));
  const zone = dropZone(
    async (dropped) => plan(await droppedFiles(dropped)),
    h("h2", "Drop a folder of photos here"),
    h("p", "Use the camera's own files. Messengers strip the time and position."),
    h(
      "div.actions",
      fileButton("Choose a folder", choose, { folder: true, kind: "primary" }),
      fileButton("Choose one sample's photos", choose, { multiple: true, symbol: "photo" }),
    ),
  );
  fill(work, zone, card("How to lay out the folder", h("pre", { tabindex: 0 }, LAYOUT)));
  return [
    heading("Upload photos", {
      about: "Sending the same photos again adds nothing, so an upload can always be repeated.",
    }),
    work,
  ];
}

function planCard(page, samples) {
  const rows = samples.map((sample) => planRow(sample, samples.length));
  const columns = {
    Send: (row) => row.wanted,
    Folder: ({ sample }) => (sample.isLoose ? "Loose photos" : sample.folder),
    Photos: ({ sample }) => describePhotos(sample.photos),
    Site: (row) => row.site,
    Bottle: (row) => row.bottle,
    Result: (row) => row.result,
  };
  const outcome = h("div.stack", { role: "status" });
  const actions = [
    button("Choose other photos", page.refresh),
    button("Upload", () => sendAll(page, rows, outcome), { kind: "primary", symbol: "upload" }),
  ];
  const loose =
    "Loose photos count as one visit to one site. If they are from several, sort them into folders first.";
  return card(
    {
      title: `${count(samples.length, "sample")} found`,
      about: "Check the site names, and add bottle labels if you have them.",
      actions,
    },
    samples.some((sample) => sample.isLoose) && callout("warn", loose),
    oneSiteWarning(samples),
    outcome,
    table("Samples to upload", columns, rows),
  );
}

/** The usual cause is choosing the folder above the right one. */
function oneSiteWarning(samples) {
  const [{ site }] = samples;
  const said = `These all count as visits to one site, “${site}”. If its folders are sites, choose “${site}” itself.`;
  return samples.length > 1 && samples.every((one) => one.site === site) && callout("warn", said);
}

function planRow(sample, total) {
  const labelled = (what) => ({ "aria-label": `${what} ${sample.folder || "loose photos"}` });
  const wanted = h("input", {
    type: "checkbox",
    checked: !sample.isLoose || total === 1,
    ...labelled("Send"),
  });
  const oninput = () => (wanted.checked = true); // A change to one that was sent needs sending.
  return {
    sample,
    wanted,
    site: input(null, sample.site, { placeholder: "By position", oninput, ...labelled("Site of") }),
    bottle: input(null, sample.bottle, { oninput, ...labelled("Bottle of") }),
    result: h("div"),
  };
}

function describePhotos({ water, reference, sky }) {
  return [`${water.length} water`, reference.length && "white sheet", sky.length && "sky"]
    .filter(Boolean)
    .join(", ");
}

async function sendAll(page, rows, outcome) {
  const wanted = rows.filter((row) => row.wanted.checked);
  const bar = h("progress", { max: wanted.length, value: 0, "aria-label": "Samples sent" });
  fill(outcome, h("div.job", h("strong", "Uploading"), h("span.small", "Stay on this page"), bar));
  const warn = (event) => event.preventDefault();
  window.addEventListener("beforeunload", warn);
  for (const row of wanted) {
    await sendRow(page, row);
    bar.value += 1;
  }
  window.removeEventListener("beforeunload", warn);
  fill(outcome, summary(page, wanted));
}

async function sendRow(page, row) {
  const { photos, bottom_visible } = row.sample;
  const notes = { site: row.site.value.trim(), bottle: row.bottle.value.trim(), bottom_visible };
  fill(row.result, h("span.small", "Sending…"));
  try {
    const sample = await patiently(() =>
      page.api.post("/samples", formData({ ...photos, ...notes })),
    );
    row.wanted.checked = false;
    fill(row.result, result(page, sample));
  } catch (error) {
    fill(row.result, twoLines(badge("bad", "Not sent", "close"), error.message));
  }
}

async function patiently(send) {
  for (const waitMs of RETRY_WAITS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!error.isPassing) throw error;
      await pause(waitMs);
    }
  }
  return send();
}

function result({ link }, sample) {
  const look = sample.status === "accepted" ? ["good", "check"] : ["warn", "alert"];
  const problems = new Set(sample.photos.flatMap((photo) => photo.problems.map((one) => one.code)));
  return twoLines(
    h("a", { href: link(`samples/${sample.id}`) }, badge(look[0], photoCount(sample), look[1])),
    [...problems].join(", "),
  );
}

function summary({ link }, rows) {
  const failed = rows.filter((row) => row.wanted.checked).length;
  const stored = h("strong", `${count(rows.length - failed, "sample")} stored. `);
  if (failed)
    return callout(
      "bad",
      stored,
      `${failed} could not be sent: see why below, then press Upload again.`,
    );
  if (!rows.length) return callout("warn", "Tick the samples to send first.");
  return callout("good", stored, linkButton("Review them", link("review"), { kind: "link" }));
}
