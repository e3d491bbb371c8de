import { search } from "../lib/api.js";
import { download } from "../lib/files.js";
import { button } from "../parts/buttons.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", geojson: "GeoJSON" };

/** `filter()` gives the filter at the moment of the press. */
export function exportButtons({ api, project }, filter) {
  return Object.entries(FORMATS).map(([format, label]) => {
    const save = () =>
      download(api, `/export.${format}${search(filter())}`, `${project.slug}-samples.${format}`);
    return button(label, save, { symbol: "download" });
  });
}
