import { fill, h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { button, dropZone, fileButton, linkButton } from "../parts/buttons.js";
import { confirmDialog } from "../parts/dialogs.js";
import { isActive, jobNews, jobsOf } from "../parts/jobs.js";
import { badge, bullets, callout, card, fold, heading } from "../parts/layout.js";
import { pagedTable, table } from "../parts/tables.js";
import { RESULT_COLUMNS, labPreview, matchNotes } from "./lab-preview.js";

export default async function labPage(page) {
  const load = (after) => page.api.get("/lab/results", { after, limit: 25 });
  const [files, results, jobs] = await Promise.all([
    page.api.get("/lab/files"),
    load(),
    jobsOf(page, "import", "match"),
  ]);
  const work = h("div.stack");
  const open = async ([file]) => file && fill(work, await labPreview(page, file, files));
  fill(
    work,
    jobNews(page, jobs),
    !jobs.some(isActive) && files.length > 0 && outcome(page, jobs),
    dropZone(
      (dropped) => open(dropped.files),
      h("h2", "Drop the lab's file here"),
      h("p", "CSV or Excel, as the lab sent it. You see how it was read before anything is saved."),
      fileButton("Choose a file", open, { kind: "primary" }),
    ),
    files.length > 0 && filesCard(page, files),
    results.items.length > 0 &&
      card("Results in force", pagedTable("Lab results", RESULT_COLUMNS, results, load)),
  );
  return [
    heading("Lab results", {
      about: "Results join samples by bottle label, or else by site and date.",
    }),
    work,
  ];
}

function outcome({ link }, jobs) {
  const last = jobs.find((job) => job.state === "succeeded");
  if (!last) return null;
  const { match, problems = [] } = last.result;
  const alone = match.lab_only_visits
    ? `, and kept for ${count(match.lab_only_visits, "visit")} with no photos`
    : "";
  return callout(
    match.samples + match.lab_only_visits ? "good" : "warn",
    h("strong", `Lab values are joined to ${count(match.samples, "sample")}${alone}. `),
    linkButton("Train a model", link("models"), { kind: "link" }),
    matchNotes(match, "are now sites"),
    problems.length > 0 && fold("What was left out of the last file", bullets(problems)),
  );
}

function filesCard(page, files) {
  const columns = {
    File: (one) => one.file,
    Imported: (one) =>
      one.imported_at
        ? moment(one.imported_at, page.project.time_zone)
        : badge("plain", "Not imported"),
    Actions: (one) => button("Withdraw", () => withdrawDialog(page, one), { kind: "link" }),
  };
  return card("Files", table("Lab files", columns, files));
}

function withdrawDialog(page, { id, file }) {
  const onSubmit = () => page.api.delete(`/lab/files/${id}`).then(page.refresh);
  confirmDialog(
    { title: `Withdraw ${file}?`, submit: "Withdraw", onSubmit },
    "Its results leave the project, and any values that it replaced count again. Trained models stay as they are.",
  );
}
