// The stations on a map. Leaflet draws the ground; without tiles that is a plain grid with a scale.

import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { describeStation, isReference } from "../lib/provenance.js";
import { linkTo } from "../lib/route.js";
import { shownAqi } from "./aqi_colours.js";
import { MapPins } from "./map_pins.js";

/** @import { Site, StationAqi } from "#api" */
/** @import { LatLng, Map as LeafletMap } from "leaflet" */

/** @typedef {StationAqi & {latitude: number, longitude: number}} LocatedStation */

// Past this count there is no room for figures, and each station is a dot. The ranking has the figures.
const PINS_UP_TO = 150;

/**
 * Where the person last moved the map. It is kept while they visit other pages, but not for another area.
 * @type {{centre: LatLng, zoom: number} | null}
 */
let chosenView = null;
// Leaflet reports a move that the code makes like one that the person makes.
let isMovingItself = false;
/** @type {string | null} */
let areaOfView = null;

/**
 * The map. It is made once, and a refresh changes only the stations on it.
 * @param {{stations: LocatedStation[], area: string | null, site: Site, boundary: object | null}} props
 */
export function StationMap({ stations, area, site, boundary }) {
  const ground = useRef(/** @type {HTMLElement | null} */ (null));
  const [map, setMap] = useState(/** @type {LeafletMap | null} */ (null));
  const hasPins = stations.length <= PINS_UP_TO;
  const positions = JSON.stringify(stations.map((station) => [station.latitude, station.longitude]));

  useLayoutEffect(() => {
    if (area !== areaOfView) {
      areaOfView = area;
      chosenView = null;
    }
    const created = createMap(/** @type {HTMLElement} */ (ground.current));
    showView(created, stations);
    setMap(created);
    return () => created.off().remove();
  }, []);
  useLayoutEffect(() => {
    if (map === null) {
      return;
    }
    const show = () => showView(map, stations);
    show();
    map.on("resize", show);
    return () => map.off("resize", show);
  }, [map, positions]);
  useLayoutEffect(() => {
    return map && site.tile_url ? addTiles(map, site.tile_url, site.tile_credit) : undefined;
  }, [map, site.tile_url, site.tile_credit]);
  useLayoutEffect(() => (map && boundary ? addBoundary(map, boundary) : undefined), [map, boundary]);
  // A thousand dots take a while, so the rest of the page is painted first.
  useEffect(() => (map && !hasPins ? addDots(map, stations) : undefined), [map, stations]);

  return html`
    <div class="map ${site.tile_url ? "" : "plain"}">
      <div ref=${ground} />
      ${map && hasPins && html`<${MapPins} map=${map} stations=${stations} />`}
    </div>
  `;
}

/** @param {HTMLElement} element */
function createMap(element) {
  const map = L.map(element, {
    zoomAnimation: false,
    fadeAnimation: false,
    inertia: false,
    preferCanvas: true,
    zoomSnap: 0.25,
    attributionControl: false,
    // The wheel and one finger scroll the page.
    scrollWheelZoom: false,
    dragging: !L.Browser.mobile,
  });
  map.zoomControl.setPosition("topright");
  L.control.scale({ imperial: false }).addTo(map);
  map.on("dragend zoomend keyup", () => {
    if (!isMovingItself) {
      chosenView = { centre: map.getCenter(), zoom: map.getZoom() };
    }
  });
  return map;
}

/**
 * Shows the view that the person chose, or else one that holds every station.
 * @param {LeafletMap} map
 * @param {LocatedStation[]} stations
 */
function showView(map, stations) {
  isMovingItself = true;
  if (chosenView) {
    map.setView(chosenView.centre, chosenView.zoom, { animate: false });
  } else {
    const bounds = L.latLngBounds(stations.map((station) => [station.latitude, station.longitude]));
    map.fitBounds(bounds, { padding: [45, 45], maxZoom: 13, animate: false });
  }
  isMovingItself = false;
}

/**
 * Adds the tiles and their credit. Like the next two, it returns the function that removes what it added.
 * @param {LeafletMap} map
 * @param {string} url
 * @param {string} credit
 */
function addTiles(map, url, credit) {
  const tiles = L.tileLayer(url).addTo(map);
  // Leaflet takes a credit as HTML, so it is escaped first.
  const attribution = L.control.attribution({ prefix: false }).addAttribution(textElement(credit).innerHTML);
  attribution.addTo(map);
  return () => {
    tiles.remove();
    attribution.remove();
  };
}

/**
 * @param {LeafletMap} map
 * @param {object} boundary As GeoJSON.
 */
function addBoundary(map, boundary) {
  const outline = L.geoJSON(/** @type {import("geojson").GeoJsonObject} */ (boundary), {
    interactive: false,
    // A point is no part of an outline, so it gets a layer with nothing in it.
    pointToLayer: () => L.layerGroup(),
    style: { color: "#5d7a90", weight: 1.5, fillColor: "#fff", fillOpacity: 0.5 },
  });
  outline.addTo(map).bringToBack();
  return () => outline.remove();
}

/**
 * @param {LeafletMap} map
 * @param {LocatedStation[]} stations
 */
function addDots(map, stations) {
  // The references are drawn last, so that no sensor hides one.
  const sensors = stations.filter((station) => !isReference(station));
  const dots = L.layerGroup([...sensors, ...stations.filter(isReference)].map(dotFor)).addTo(map);
  return () => dots.remove();
}

/**
 * Returns a dot that grows with the level. It is hollow without a current index, and a reference's is bold.
 * @param {LocatedStation} station
 */
function dotFor(station) {
  const level = station.stale ? null : station.level;
  const dot = L.circleMarker([station.latitude, station.longitude], {
    radius: 2.5 + (level ?? 0),
    color: "#15222e",
    weight: isReference(station) ? 2.5 : 0.5,
    dashArray: station.role === "outside" ? "3" : undefined,
    fillColor: station.colour ?? undefined,
    fillOpacity: level === null ? 0 : 0.9,
  });
  dot.bindTooltip(() => textElement(`${describeStation(station)}: ${shownAqi(station)}`));
  return dot.on("click", () => location.assign(linkTo("station", { id: station.id })));
}

/** @param {string} text */
function textElement(text) {
  const element = document.createElement("span");
  element.textContent = text;
  return element;
}
