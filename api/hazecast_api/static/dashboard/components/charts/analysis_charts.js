// The charts of patterns in past hours: the daily cycle, the pollution rose and the correlations.

import { isPollutant, quantityName, rounded, unitOf } from "../../lib/format.js";
import { t } from "../../lib/i18n.js";
import { html } from "../../lib/preact.js";
import { Chart } from "./chart.js";
import { BLUE, bandSeries, FRAME, INK, lineSeries, valueAxis } from "./series.js";

/** @import { Analysis } from "#api" */
/** @import { EChartsOption } from "echarts" */

/** @typedef {{analysis: Analysis, pollutant: import("../../lib/format.js").Pollutant}} PatternProps */

const BARE_AXIS = { axisLine: { show: false }, axisTick: { show: false } };

/**
 * The median and the middle half of a pollutant, by hour of the day.
 * @param {PatternProps} props
 */
export function DailyCycleChart({ analysis, pollutant }) {
  const spreads = analysis.cycle[pollutant] ?? [];
  const lows = spreads.map((spread) => spread?.q25 ?? null);
  const medians = spreads.map((spread) => spread?.q50 ?? null);
  const highs = spreads.map((spread) => spread?.q75 ?? null);
  const hours = spreads.map((_, hour) => `${hour}:00`);
  /** @type {EChartsOption} */
  const option = {
    ...FRAME,
    xAxis: { type: "category", boundaryGap: false, data: hours, axisLabel: { interval: 5 } },
    yAxis: valueAxis(unitOf(pollutant)),
    series: [
      lineSeries(t("chart.median"), medians, BLUE),
      ...bandSeries(t("chart.middle_half"), lows, highs),
    ],
  };
  /** @type {import("./chart.js").LegendEntry[]} */
  const legend = [
    { name: t("chart.median"), colour: BLUE, mark: "solid" },
    { name: t("chart.middle_half"), colour: BLUE, mark: "band" },
  ];
  return html`<${Chart} label=${t("chart.daily_cycle")} option=${option} legend=${legend} />`;
}

/**
 * The mean of a pollutant by the direction that the wind came from.
 * @param {PatternProps} props
 */
export function RoseChart({ analysis: { rose }, pollutant }) {
  const bars = rose.map((sector) => {
    const mean = sector.means[pollutant];
    const hours = t("time.hours", { count: sector.hours });
    const text = `${sector.direction}°: ${rounded(mean)} ${unitOf(pollutant)}, ${hours}`;
    return { value: mean, tooltip: { formatter: text } };
  });
  /** @type {EChartsOption} */
  const option = {
    polar: { radius: "80%" },
    angleAxis: {
      type: "category",
      // The first sector is centred on north.
      startAngle: 90 + 180 / rose.length,
      data: rose.map((sector) => sector.direction),
      axisTick: { show: false },
      axisLabel: { interval: 0, formatter: compassPoint },
    },
    radiusAxis: {
      ...BARE_AXIS,
      splitNumber: 3,
      z: 5,
      axisLabel: { showMinLabel: false, showMaxLabel: false, color: INK },
    },
    series: { type: "bar", coordinateSystem: "polar", color: "#7fb2dc", barCategoryGap: "12%", data: bars },
  };
  return html`<${Chart} label=${t("chart.rose")} option=${option} />`;
}

/**
 * Names a direction if it is one of the eight points of the compass.
 * @param {string} degrees
 */
function compassPoint(degrees) {
  const points = t("chart.compass_points").split(" ");
  return points[(Number(degrees) * points.length) / 360] ?? "";
}

/**
 * The rank correlation of each pollutant with each other quantity.
 * @param {{analysis: Analysis}} props
 */
export function CorrelationChart({ analysis: { correlations } }) {
  const rows = Object.keys(correlations);
  const columns = rows.filter(isPollutant);
  const cells = [];
  for (const [y, row] of rows.entries()) {
    for (const [x, column] of columns.entries()) {
      const correlation = correlations[row]?.[column];
      if (row !== column && typeof correlation === "number") {
        cells.push({ value: [x, y, correlation], label: { formatter: correlation.toFixed(2) } });
      }
    }
  }
  const axis = { ...BARE_AXIS, axisLabel: { interval: 0 } };
  /** @type {EChartsOption} */
  const option = {
    grid: { ...FRAME.grid, top: 24, right: 0, bottom: 4 },
    tooltip: { show: false },
    xAxis: { ...axis, type: "category", position: "top", data: columns.map(quantityName) },
    yAxis: { ...axis, type: "category", inverse: true, data: rows.map(quantityName) },
    visualMap: { show: false, min: -1, max: 1, inRange: { color: ["#5b9bd1", "#ffffff", "#e08a4c"] } },
    series: {
      type: "heatmap",
      data: cells,
      itemStyle: { borderColor: "#fff", borderWidth: 2 },
      label: { show: true, color: INK },
    },
  };
  return html`<${Chart} label=${t("analysis.correlations")} option=${option} />`;
}
