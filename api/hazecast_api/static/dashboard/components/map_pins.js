// The chips and names that lie over the map. A chip that would cover another is moved aside, and a
// line leads from it to its station.

import { layOutPins } from "../lib/pin_layout.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { linkTo } from "../lib/route.js";
import { Chip, paint, shownAqi } from "./aqi_colours.js";

/** @import { Box, Point } from "../lib/pin_layout.js" */
/** @import { LocatedStation } from "./station_map.js" */

// Past this count, names would fill the map. Each chip still has its name as a tooltip.
const NAMES_UP_TO = 20;
// These are multiples of the map's font size, and agree with `.pin` in style.css.
const CHIP_WIDTH_EM = 3.2;
const CHIP_HEIGHT_EM = 1.9;
const NAME_FONT_EM = 0.8;
const NAME_HEIGHT_EM = 1.1;
const NAME_MARGIN_EM = 0.4;

/**
 * The layer of pins. It follows the map as that moves.
 * @param {{map: import("leaflet").Map, stations: LocatedStation[]}} props
 */
export function MapPins({ map, stations }) {
  const [, setMoveCount] = useState(0);
  useLayoutEffect(() => {
    const drawAgain = () => setMoveCount((count) => count + 1);
    map.on("move zoom resize", drawAgain);
    return () => map.off("move zoom resize", drawAgain);
  }, [map]);

  const placed = placePins(map, stations);
  const leaders = placed.map(({ pin, chip }) => chip && html`<${Leader} from=${pin.position} to=${chip} />`);
  const pins = placed.map(
    ({ pin, chip, name }) => html`<${Pin} key=${pin.station.id} ...${pin} chip=${chip} name=${name} />`,
  );
  return html`<div class="pins"><svg>${leaders}</svg>${pins}</div>`;
}

/**
 * @param {import("leaflet").Map} map
 * @param {LocatedStation[]} stations
 */
function placePins(map, stations) {
  const { fontSize, fontFamily } = getComputedStyle(map.getContainer());
  const em = Number.parseFloat(fontSize);
  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = `${NAME_FONT_EM * em}px ${fontFamily}`;
  const hasNames = stations.length <= NAMES_UP_TO;
  const pins = stations.map((station) => ({
    station,
    position: map.latLngToContainerPoint([station.latitude, station.longitude]),
    nameWidth: hasNames ? ruler.measureText(station.name).width + NAME_MARGIN_EM * em : null,
  }));
  return layOutPins(pins, {
    size: { width: map.getSize().x, height: map.getSize().y },
    chip: { width: CHIP_WIDTH_EM * em, height: CHIP_HEIGHT_EM * em },
    nameHeight: NAME_HEIGHT_EM * em,
    reserved: controlBoxes(map.getContainer()),
  });
}

/**
 * Returns what the zoom buttons, the scale and the credit cover.
 * @param {HTMLElement} container
 */
function controlBoxes(container) {
  const origin = container.getBoundingClientRect();
  return Array.from(container.querySelectorAll(".leaflet-control"), (control) => {
    const { left, top, width, height } = control.getBoundingClientRect();
    return { x: left - origin.left + width / 2, y: top - origin.top + height / 2, width, height };
  });
}

/** @param {{station: LocatedStation, position: Point, chip: Box | null, name: Box | null}} props */
function Pin({ station, position, chip, name }) {
  const title = `${station.name}: ${shownAqi(station)}`;
  const mark = chip ? html`<${Chip} index=${station} />` : html`<span ...${paint("dot", station)} />`;
  return html`
    <a class="pin" href=${linkTo("station", { id: station.id })} title=${title} aria-label=${title}>
      <span style=${centredAt(chip ?? position)} class=${chip ? "on-top" : ""}>${mark}</span>
      ${name && html`<small style=${centredAt(name)}>${station.name}</small>`}
    </a>
  `;
}

/** @param {{from: Point, to: Point}} props */
function Leader({ from, to }) {
  return html`
    <line x1=${from.x} y1=${from.y} x2=${to.x} y2=${to.y} />
    <circle cx=${from.x} cy=${from.y} r="2.5" />
  `;
}

/** @param {Point} point */
function centredAt({ x, y }) {
  return { left: `${x}px`, top: `${y}px` };
}
