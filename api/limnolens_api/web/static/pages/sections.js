// The menu, and the page behind each entry. `detail` is the page for one item of a section.

import { activityPage } from "./activity.js";
import { labPage } from "./lab.js";
import { mapsPage } from "./maps.js";
import { modelPage } from "./model.js";
import { modelsPage } from "./models.js";
import { overviewPage } from "./overview.js";
import { peoplePage } from "./people.js";
import { printPage } from "./print.js";
import { reportsPage } from "./reports.js";
import { reviewPage } from "./review.js";
import { samplePage } from "./sample.js";
import { samplesPage } from "./samples.js";
import { settingsPage } from "./settings.js";
import { shorelinePage } from "./shoreline.js";
import { sitePage } from "./site.js";
import { sitesPage } from "./sites.js";
import { uploadPage } from "./upload.js";

export const MENU = {
  "": [{ path: "", label: "Overview", list: overviewPage }],
  Collect: [
    { path: "samples", label: "Samples", list: samplesPage, detail: samplePage },
    { path: "review", label: "Review", list: reviewPage },
    { path: "upload", label: "Upload photos", list: uploadPage },
    { path: "sites", label: "Sites", list: sitesPage, detail: sitePage },
    { path: "lab", label: "Lab results", list: labPage },
  ],
  Analyse: [
    { path: "models", label: "Models", list: modelsPage, detail: modelPage },
    { path: "maps", label: "Maps", list: mapsPage, detail: mapsPage },
    { path: "reports", label: "Reports and exports", list: reportsPage },
  ],
  Manage: [
    { path: "shoreline", label: "Shoreline and inlets", list: shorelinePage },
    { path: "print", label: "Cards and labels", list: printPage },
    { path: "people", label: "People", list: peoplePage, forAdmins: true },
    { path: "settings", label: "Settings", list: settingsPage, forAdmins: true },
    { path: "activity", label: "Activity", list: activityPage },
  ],
};

export async function pageAt(page) {
  const section = Object.values(MENU)
    .flat()
    .find((one) => one.path === page.section);
  const draw = page.id ? section?.detail : section?.list;
  if (!draw) throw new Error("There is no page at this address.");
  if (section.forAdmins && !page.isAdmin)
    throw new Error("Only the project's admins can open this.");
  return draw(page);
}
