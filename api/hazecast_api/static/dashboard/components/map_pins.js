// The chips and names that lie over the map. A chip that would cover another is moved aside, and a
// line leads from it to its station.

import { t } from "../lib/i18n.js";
import { layOutPins } from "../lib/pin_layout.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { describeStation, isReference } from "../lib/provenance.js";
import { linkTo } from "../lib/route.js";
import { Chip, paint, shownAqi } from "./aqi_colours.js";

/** @import { Box, Point } from "../lib/pin_layout.js" */
/** @import { LocatedStation } from "./station_map.js" */

// Past this count, names would fill the map, and only references keep theirs. Each chip still has its name as a tooltip.
const NAMES_UP_TO = 20;
// A map that is narrower than this, as on a phone, has names only if it has few stations in all.
const NARROW_MAP_EM = 32;
const NARROW_NAMES_UP_TO = 8;
// These are multiples of the map's font size, and agree with `.pin` in style.css.
const CHIP_WIDTH_EM = 3.3;
const CHIP_HEIGHT_EM = 2;
const SENSOR_CHIP_SCALE = 0.85;
const NAME_FONT_EM = 0.8;
const NAME_HEIGHT_EM = 1.1;
const NAME_MARGIN_EM = 0.4;
// Each of these has a shape in style.css.
const PIN_KINDS = /** @type {const} */ (["reference", "sensor", "outside"]);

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
 * Explains the shapes of the pins that are on the map.
 * @param {{stations: LocatedStation[]}} props
 */
export function PinLegend({ stations }) {
  const kinds = PIN_KINDS.filter((kind) => stations.some((station) => kindOf(station) === kind));
  const entries = kinds.map(
    (kind) => html`<span class=${kind}><i class="shape" />${t(`pin.${kind}`)}</span>`,
  );
  return html`<div class="legend">${entries}</div>`;
}

/** @param {LocatedStation} station */
function kindOf(station) {
  if (station.role === "outside") {
    return "outside";
  }
  return isReference(station) ? "reference" : "sensor";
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
  /**
   * @param {LocatedStation[]} group
   * @param {{hasNames: boolean, chipScale: number, reserved: Box[]}} options
   */
  function layOut(group, { hasNames, chipScale, reserved }) {
    const pins = group.map((station) => ({
      station,
      position: map.latLngToContainerPoint([station.latitude, station.longitude]),
      nameWidth: hasNames ? ruler.measureText(station.name).width + NAME_MARGIN_EM * em : null,
    }));
    return layOutPins(pins, {
      size: { width: map.getSize().x, height: map.getSize().y },
      chip: { width: chipScale * CHIP_WIDTH_EM * em, height: chipScale * CHIP_HEIGHT_EM * em },
      nameHeight: NAME_HEIGHT_EM * em,
      reserved,
    });
  }

  // The references and their names get the best places, and the sensors fit around them.
  const sensors = stations.filter((station) => kindOf(station) === "sensor");
  const others = stations.filter((station) => kindOf(station) !== "sensor");
  const isCrowded = map.getSize().x < NARROW_MAP_EM * em && stations.length > NARROW_NAMES_UP_TO;
  const controls = controlBoxes(map.getContainer());
  const placed = layOut(others, {
    hasNames: !isCrowded && others.length <= NAMES_UP_TO,
    chipScale: 1,
    reserved: controls,
  });
  const taken = placed.flatMap(({ chip, name }) => [chip ?? [], name ?? []].flat());
  const placedSensors = layOut(sensors, {
    hasNames: !isCrowded && stations.length <= NAMES_UP_TO,
    chipScale: SENSOR_CHIP_SCALE,
    reserved: [...controls, ...taken],
  });
  return [...placed, ...placedSensors];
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
  const title = `${describeStation(station)}: ${shownAqi(station)}`;
  const mark = chip ? html`<${Chip} index=${station} />` : html`<span ...${paint("dot", station)} />`;
  return html`
    <a class="pin ${kindOf(station)}" href=${linkTo("station", { id: station.id })}
      title=${title} aria-label=${title}>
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
