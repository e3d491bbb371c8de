import { h } from "../lib/dom.js";
import { field, numberInput, row } from "../parts/forms.js";
import { L, baseMap, marker } from "./base.js";
import { markSites } from "./values.js";

/** Latitude and longitude fields, which a click on the map fills in. */
export function positionPicker(page, outlines, sites, start = {}) {
  const latitude = numberInput("latitude", start.latitude, { min: -90, max: 90 });
  const longitude = numberInput("longitude", start.longitude, { min: -180, max: 180 });
  const { element, map, isPlaced } = baseMap(page, outlines, [...sites, start]);
  markSites(map, sites);
  const chosen = marker(L.latLng(0, 0), h("span.pin.chosen"), { interactive: false });
  const follow = () =>
    latitude.value && longitude.value
      ? chosen.setLatLng([latitude.valueAsNumber, longitude.valueAsNumber]).addTo(map)
      : chosen.remove();
  map.on("click", ({ latlng }) => {
    latitude.value = latlng.lat.toFixed(6);
    longitude.value = latlng.wrap().lng.toFixed(6);
    follow();
  });
  [latitude, longitude].forEach((control) => control.addEventListener("input", follow));
  follow();
  const fields = row(field("Latitude", latitude), field("Longitude", longitude));
  const canPick = isPlaced || Boolean(page.project.basemap_url);
  return [fields, canPick && [h("p.small", "Or click the map."), element]];
}
