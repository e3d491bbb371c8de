// A plan of the lake, drawn from the saved shoreline and sites. It needs no tiles.

import { cos, signed } from "../sensors/geometry.js";
import { distanceText, t } from "../text.js";
import { svg } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [360, 230, 26];
const METRES_PER_DEGREE = 111_195;
const SMALLEST_SPAN_M = 300;
const MOST_LABELS = 20;

const located = (sites) => sites.filter((site) => site.latitude !== null);

const lines = (coordinates = []) =>
  typeof coordinates[0]?.[0] === "number"
    ? [coordinates.map(([longitude, latitude]) => ({ latitude, longitude }))]
    : coordinates.filter(Array.isArray).flatMap((part) => lines(part));

const shoreOf = (project) =>
  (project.shoreline?.features ?? []).flatMap(({ geometry }) => lines(geometry.coordinates));

export const hasMap = (project) => shoreOf(project).length + located(project.sites).length > 0;

/** An equirectangular view that holds all the places. */
function viewOf(places) {
  const [origin] = places;
  const squeeze = cos(origin.latitude);
  const east = (place) => signed(place.longitude - origin.longitude) * squeeze;
  const span = (values) => [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const [[west, eastmost], [south, north]] = [
    span(places.map(east)),
    span(places.map((one) => one.latitude)),
  ];
  const least = SMALLEST_SPAN_M / METRES_PER_DEGREE;
  const fit = (size, degrees) => (size - 2 * MARGIN) / Math.max(degrees, least);
  const scale = Math.min(fit(WIDTH, eastmost - west), fit(HEIGHT, north - south));
  const [midEast, midNorth] = [(west + eastmost) / 2, (south + north) / 2];
  return {
    metresPerUnit: METRES_PER_DEGREE / scale,
    toPoint: (place) =>
      [
        WIDTH / 2 + (east(place) - midEast) * scale,
        HEIGHT / 2 - (place.latitude - midNorth) * scale,
      ].map((value) => value.toFixed(1)),
    toPlace: ({ x, y }) => ({
      latitude: midNorth + (HEIGHT / 2 - y) / scale,
      longitude: signed(origin.longitude + (midEast + (x - WIDTH / 2) / scale) / squeeze),
    }),
  };
}

function scaleBar({ metresPerUnit }) {
  const metres = 10 ** Math.floor(Math.log10(120 * metresPerUnit));
  const bar = svg("path.scale", { d: `M10 ${HEIGHT - 12}v4h${metres / metresPerUnit}v-4` });
  return [bar, svg("text", { x: 10, y: HEIGHT - 17 }, distanceText(metres))];
}

/** `isMarked` sites get a tick. `onPin` is given the place that was tapped. */
export function lakeMap(project, { isMarked, here, onPin }) {
  const [shore, sites] = [shoreOf(project), located(project.sites)];
  const view = viewOf([...shore.flat(), ...sites]);
  const at = (place) => ({ transform: `translate(${view.toPoint(place)})` });
  const marker = (site) =>
    svg(
      isMarked(site) ? "g.site.marked" : "g.site",
      at(site),
      svg("circle", { r: isMarked(site) ? 8 : 5 }),
      isMarked(site) && svg("path", { d: "m-4 0 3 3 5-6" }),
      sites.length <= MOST_LABELS && svg("text", { y: 18, "text-anchor": "middle" }, site.name),
    );
  function onclick({ clientX, clientY, currentTarget }) {
    const inverse = currentTarget.getScreenCTM().inverse();
    onPin?.(view.toPlace(new DOMPoint(clientX, clientY).matrixTransform(inverse)));
  }
  return svg(
    "svg.map",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": t("map.label"), onclick },
    svg("path.lake", { d: shore.map((line) => `M${line.map(view.toPoint).join(" ")}`).join("") }),
    sites.map(marker),
    here && svg("path.here", { ...at(here), d: "M0 0-7-13a8 8 0 1 1 14 0z" }),
    scaleBar(view),
  );
}
