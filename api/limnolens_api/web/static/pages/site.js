import { pages } from "../lib/api.js";
import { parametersIn } from "../lib/catalogue.js";
import { h } from "../lib/dom.js";
import { count, position } from "../lib/format.js";
import { loadOutlines } from "../maps/base.js";
import { button, linkButton } from "../parts/buttons.js";
import { trendCharts } from "../parts/charts.js";
import { confirmDialog } from "../parts/dialogs.js";
import { field, select } from "../parts/forms.js";
import { card, empty, heading } from "../parts/layout.js";
import { MOST_VISITS, visitsTable } from "../parts/visits.js";
import { siteOptions } from "./sample-parts.js";
import { siteDialog } from "./sites.js";

export default async function sitePage(page) {
  const [history, sites, outlines] = await Promise.all([
    pages(page.api, `/sites/${page.id}/history`, {}, MOST_VISITS),
    page.api.get("/sites"),
    loadOutlines(page),
  ]);
  const site = sites.find((one) => one.id === Number(page.id));
  const visits = withLabVisits(history);
  const actions = [
    !visits.length && button("Delete", () => deleteDialog(page, site), { kind: "link" }),
    sites.length > 1 && button("Merge", () => mergeDialog(page, site, sites)),
    button("Rename or move", () => siteDialog(page, outlines, sites, site)),
  ];
  const about = [position(site), site.surveyed && "surveyed", count(site.samples, "sample")]
    .filter(Boolean)
    .join(" · ");
  return [
    heading(site.name, { about, back: ["Sites", page.link("sites")], actions }),
    visits.length ? trends(page, visits, history.next) : unvisited(page),
  ];
}

function withLabVisits({ items, lab_only }) {
  const alone = [...Map.groupBy(lab_only, (value) => value.day)].map(([day, values]) => ({
    day,
    values,
  }));
  return [...items, ...alone].sort((a, b) => b.day.localeCompare(a.day));
}

function trends({ link, project }, visits, isCutShort) {
  const opened = (visit, text) =>
    visit.id ? h("a", { href: link(`samples/${visit.id}`) }, text) : text;
  const about = isCutShort && `The newest ${count(MOST_VISITS, "sample")}.`;
  return [
    card(
      { title: "Trends", about },
      trendCharts(parametersIn(visits), visits, project.limits_in_force),
    ),
    card("Visits", visitsTable(visits, opened)),
  ];
}

function unvisited({ link }) {
  const next = "Trends appear once someone takes a sample here, or a lab file names this site.";
  return empty("sites", "No visits yet", next, linkButton("Upload photos", link("upload")));
}

function mergeDialog(page, site, sites) {
  const others = siteOptions(sites.filter((other) => other !== site));
  const onSubmit = async ({ into }) => {
    await page.api.post(`/sites/${site.id}/merge`, { into });
    await page.go(`sites/${into}`);
  };
  confirmDialog(
    { title: `Merge ${site.name}`, submit: "Merge", onSubmit },
    "Its samples, lab values and name pass to the other site. This cannot be undone.",
    field("Into", select("into", [["", "Choose a site"], ...others], null, { required: true })),
  );
}

function deleteDialog(page, site) {
  const onSubmit = () => page.api.delete(`/sites/${site.id}`).then(() => page.go("sites"));
  confirmDialog(
    { title: `Delete ${site.name}?`, submit: "Delete", onSubmit },
    "Phones will no longer offer it.",
  );
}
