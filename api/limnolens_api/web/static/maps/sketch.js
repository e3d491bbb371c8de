// Drawing one polygon, by pointer or keyboard.

import { h } from "../lib/dom.js";
import { L, marker } from "./base.js";

export function polygonSketch(map) {
  const corners = [];
  const shape = L.polygon([], { color: "#0b6b78", weight: 2, interactive: false }).addTo(map);
  const redraw = () => shape.setLatLngs(corners.map((corner) => corner.getLatLng()));
  const add = (place) => {
    corners.push(
      marker(place, h("span.corner"), { size: 14, draggable: true }).on("drag", redraw).addTo(map),
    );
    redraw();
  };
  map.doubleClickZoom.disable();
  map.getContainer().classList.add("drawing");
  map.on("click", ({ latlng }) => add(latlng));
  map.on("keydown", ({ originalEvent }) => {
    const isOnMap = originalEvent.target === map.getContainer();
    if (isOnMap && originalEvent.key === "Enter") add(map.getCenter());
  });
  return {
    undo() {
      corners.pop()?.remove();
      redraw();
    },
    geometry() {
      if (corners.length < 3) throw new Error("A shoreline needs at least three points.");
      if (crossesItself(corners.map((corner) => corner.getLatLng()))) {
        throw new Error("The outline crosses itself. Drag or undo points until it does not.");
      }
      return shape.toGeoJSON().geometry;
    },
  };
}

function crossesItself(points) {
  const side = (a, b, c) => (b.lng - a.lng) * (c.lat - a.lat) - (b.lat - a.lat) * (c.lng - a.lng);
  const parts = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
  const edges = points.map((point, index) => [points.at(index - 1), point]);
  return edges.some((one) => edges.some((other) => parts(one, other) && parts(other, one)));
}
