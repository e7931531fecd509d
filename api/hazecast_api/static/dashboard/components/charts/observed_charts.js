// The charts of a station that help to judge its observed hours: its neighbours, and the weather.

import { flagsAndGaps } from "../../lib/flag_runs.js";
import { isPollutant, quantityName, rounded, unitOf } from "../../lib/format.js";
import { t } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";
import { relativeHumidity } from "../../lib/server_rules.js";
import { HOUR_MS, startMs } from "../../lib/time.js";
import { Chart } from "./chart.js";
import { BLUE, FRAME, GREEN, HourAxis, INK, lineSeries, ORANGE, RED, valueAxis } from "./series.js";

/** @import { StationPeriod } from "#api" */
/** @import { EChartsOption, LineSeriesOption, ScatterSeriesOption } from "echarts" */
/** @import { Figure } from "../../lib/format.js" */
/** @import { LegendEntry } from "./chart.js" */

/** @typedef {{name: string, hours: StationPeriod[]}} Neighbour */

/**
 * The lines of the neighbours differ in their dashes too, for those who cannot tell the colours apart.
 * @type {{colour: string, mark: "solid" | "dashed" | "dotted"}[]}
 */
export const NEIGHBOUR_STYLES = [
  { colour: BLUE, mark: "dashed" },
  { colour: ORANGE, mark: "dotted" },
  { colour: GREEN, mark: "solid" },
];
const HOURS_BETWEEN_ARROWS = 6;
// More labels than this would cover each other. The table of flags has them all.
const MAX_WITHHELD_LABELS = 3;

/**
 * Returns the index or the value of a pollutant in an hour, or null.
 * @param {StationPeriod} hour
 * @param {Figure} figure
 */
export function observedValue(hour, figure) {
  return figure === "aqi" ? hour.aqi : (hour.values[figure] ?? null);
}

/**
 * Returns the vertical axis for the index or for a pollutant.
 * @param {Figure} figure
 */
export function figureAxis(figure) {
  return valueAxis(figure === "aqi" ? quantityName(figure) : unitOf(figure));
}

/**
 * Returns a triangle for each flagged hour, at its value even if that was withheld.
 * @param {HourAxis} axis
 * @param {StationPeriod[]} hours
 * @param {Figure} figure
 * @returns {ScatterSeriesOption}
 */
export function flaggedSeries(axis, hours, figure) {
  const data = axis.align(hours, (hour) => {
    const isFlagged = figure === "aqi" ? Object.keys(hour.flags).some(isPollutant) : figure in hour.flags;
    return isFlagged ? (observedValue(hour, figure) ?? hour.withheld[figure]) : null;
  });
  return { name: t("chart.flagged"), type: "scatter", data, symbol: "triangle", symbolSize: 9, color: RED };
}

/**
 * Returns the entry of `flaggedSeries` in a legend.
 * @returns {LegendEntry}
 */
export function flaggedLegend() {
  return { name: t("chart.flagged"), colour: RED, mark: "triangle" };
}

/**
 * A station beside its neighbours, with the values that were withheld from it.
 * @param {{hours: StationPeriod[], neighbours: Neighbour[], figure: Figure}} props
 */
export function NeighbourChart({ hours, neighbours, figure }) {
  if (neighbours.length === 0) {
    return html`<p class="soft">${t("station.no_neighbours")}</p>`;
  }
  const axis = new HourAxis(hours);
  /** @param {StationPeriod[]} history */
  const valuesOf = (history) => axis.align(history, (hour) => observedValue(hour, figure));
  const series = [lineSeries(t("chart.here"), valuesOf(hours), INK)];
  /** @type {LegendEntry[]} */
  const legend = [{ name: t("chart.here"), colour: INK, mark: "solid" }];
  for (const [position, { colour, mark }] of NEIGHBOUR_STYLES.entries()) {
    const neighbour = neighbours[position];
    if (neighbour) {
      series.push(lineSeries(neighbour.name, valuesOf(neighbour.hours), colour, { width: 1.3, type: mark }));
      legend.push({ name: neighbour.name, colour, mark });
    }
  }
  const flagged = flaggedSeries(axis, hours, figure);
  if (figure === "aqi") {
    flagged.markLine = withheldLines(hours);
  }
  legend.push(flaggedLegend());
  const option = {
    ...FRAME,
    xAxis: axis.toOption(),
    yAxis: figureAxis(figure),
    series: [...series, flagged],
  };
  return html`<${Chart} label=${t("chart.neighbours")} option=${option} legend=${legend} isLow />`;
}

/**
 * Marks the newest withheld values with their pollutant and size, since they have no index to be drawn at.
 * @param {StationPeriod[]} hours
 * @returns {LineSeriesOption["markLine"]}
 */
function withheldLines(hours) {
  // Pollutants that were withheld from the same hour on share a line, or their labels would overlap.
  /** @type {Map<number, string[]>} */
  const textsByHour = new Map();
  for (const { quantity, isKept, values, first } of flagsAndGaps(hours)) {
    if (quantity !== null && isPollutant(quantity) && !isKept && values.length > 0) {
      const text = `${quantityName(quantity)} ${rounded(Math.max(...values))}`;
      textsByHour.set(first, [...(textsByHour.get(first) ?? []), text]);
    }
  }
  const lines = Array.from(textsByHour, ([xAxis, texts]) => ({
    xAxis,
    label: { formatter: texts.join(", "), color: RED },
  }));
  return { silent: true, symbol: "none", data: lines.slice(0, MAX_WITHHELD_LABELS) };
}

/**
 * Humidity and wind speed, with arrows for where the wind blows.
 * @param {{hours: StationPeriod[]}} props
 */
export function WeatherChart({ hours }) {
  const axis = new HourAxis(hours);
  const humidities = axis.align(hours, humidityOf);
  const speeds = axis.align(hours, (hour) => hour.values.wind_speed);
  if ([...humidities, ...speeds].every((value) => value === null)) {
    return html`<p class="soft">${t("station.no_weather")}</p>`;
  }
  const humidity = quantityName("humidity");
  const wind = quantityName("wind_speed");
  /** @type {EChartsOption} */
  const option = {
    ...FRAME,
    xAxis: axis.toOption(),
    yAxis: [
      valueAxis("%", { min: 0, max: 100 }),
      { type: "value", name: "m/s", splitLine: { show: false }, nameTextStyle: { align: "right" } },
    ],
    series: [
      lineSeries(humidity, humidities, BLUE),
      { ...lineSeries(wind, speeds, ORANGE, { width: 1.3, type: "dashed" }), yAxisIndex: 1 },
      { ...windArrows(axis, hours), name: wind, yAxisIndex: 1 },
    ],
  };
  /** @type {LegendEntry[]} */
  const legend = [
    { name: humidity, colour: BLUE, mark: "solid" },
    { name: wind, colour: ORANGE, mark: "dashed" },
  ];
  return html`<${Chart} label=${t("station.weather")} option=${option} legend=${legend} isLow />`;
}

/** @param {StationPeriod} hour */
function humidityOf({ values: { humidity, temperature, dew_point: dewPoint } }) {
  if (humidity === undefined && temperature !== undefined && dewPoint !== undefined) {
    return relativeHumidity(temperature, dewPoint);
  }
  return humidity;
}

/**
 * @param {HourAxis} axis
 * @param {StationPeriod[]} hours
 * @returns {ScatterSeriesOption}
 */
function windArrows(axis, hours) {
  const data = axis.align(hours, (hour) => {
    const { wind_speed: speed, wind_direction: direction } = hour.values;
    const isDue = Math.round(startMs(hour) / HOUR_MS) % HOURS_BETWEEN_ARROWS === 0;
    // The direction is clockwise and says where the wind comes from. A symbol turns the other way.
    return isDue && direction !== undefined ? { value: speed, symbolRotate: 180 - direction } : null;
  });
  const tooltip = { show: false };
  return { type: "scatter", data, symbol: "arrow", symbolSize: [8, 13], color: ORANGE, tooltip };
}
