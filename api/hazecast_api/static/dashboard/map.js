// Stations on a map. Without tiles it is a plain grid with a scale.

import { h } from "./dom.js";
import { chip, site } from "./format.js";

// Past these counts, names and then numbers would cover each other. The ranking beside the map has both.
const NAMED_UP_TO = 20;
const NUMBERED_UP_TO = 150;

let chosenView = null;

export const stationLink = (id) => `#/station?${new URLSearchParams({ id })}`;

export function stationMap(stations, boundary) {
  const element = h(site.tile_url ? ".map" : ".map.plain", { "data-mounts": "" });
  let map;
  element.mount = () => {
    const still = { zoomAnimation: false, fadeAnimation: false, markerZoomAnimation: false, inertia: false };
    map = L.map(element, { ...still, preferCanvas: stations.length > NUMBERED_UP_TO, zoomSnap: 0.25, scrollWheelZoom: false, dragging: !L.Browser.mobile, attributionControl: false });
    map.zoomControl.setPosition("topright");
    const bounds = L.latLngBounds(stations.map((each) => [each.latitude, each.longitude]));
    if (chosenView) map.setView(...chosenView);
    else map.fitBounds(bounds, { padding: [45, 45], maxZoom: 13 });
    map.on("dragend zoomend", () => (chosenView = [map.getCenter(), map.getZoom()]));
    if (site.tile_url) {
      L.tileLayer(site.tile_url).addTo(map);
      L.control.attribution({ prefix: false }).addAttribution(h("span", site.tile_credit).innerHTML).addTo(map);
    }
    if (boundary) L.geoJSON(boundary, { interactive: false, pointToLayer: () => null, style: { color: "#5d7a90", weight: 1.5, fillColor: "#fff", fillOpacity: 0.5 } }).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    for (const station of stations) {
      marker(station, stations.length)
        .bindTooltip(() => h("span", station.name, " ", chip(station)))
        .on("click", () => (location.hash = stationLink(station.id)))
        .addTo(map);
    }
  };
  element.unmount = () => map?.off().remove();
  return element;
}

function marker(station, count) {
  const where = [station.latitude, station.longitude];
  if (count > NUMBERED_UP_TO) {
    const level = station.stale ? null : station.level;
    return L.circleMarker(where, { radius: 2.5 + (level ?? 0), color: "#15222e", weight: 0.5, fillColor: station.colour, fillOpacity: level ? 0.9 : 0 });
  }
  const pin = h(".pin", chip(station), count <= NAMED_UP_TO && h("small", station.name));
  return L.marker(where, { icon: L.divIcon({ html: pin, className: "", iconSize: [0, 0] }), zIndexOffset: station.aqi ?? 0, title: station.name });
}
