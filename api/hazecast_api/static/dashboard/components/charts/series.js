// The colours, axes and series from which the options of the charts are made.

import { rounded } from "../../lib/format.js";
import { clockTime, dateTime, HOUR_MS, shortDate, startMs } from "../../lib/time.js";

/** @import { EChartsOption, LineSeriesOption, XAXisComponentOption, YAXisComponentOption } from "echarts" */

/** @typedef {(number | null)[]} Values One for each place on the axis. A gap is null. */
/** @typedef {{start: string | null}} Period */

export const INK = "#15222e";
export const SOFT_INK = "#52616f";
export const BLUE = "#1f6fb2";
export const ORANGE = "#c8661b";
export const GREEN = "#2e8b6a";
export const RED = "#b3261e";
export const GREY = "#8c99a5";
const GRID_LINE = { color: "#e8edf1" };

/**
 * The margins and the tooltip of a chart with two axes.
 * @satisfies {EChartsOption}
 */
export const FRAME = {
  grid: { left: 8, right: 12, top: 32, bottom: 24 },
  tooltip: { trigger: "axis", valueFormatter: rounded },
};

/**
 * Returns a vertical axis.
 * @param {string} unit
 * @param {{min?: number, max?: number}} [limits]
 * @returns {YAXisComponentOption}
 */
export function valueAxis(unit, limits = {}) {
  const style = { nameTextStyle: { align: /** @type {const} */ ("left") } };
  return { type: "value", name: unit, splitLine: { lineStyle: GRID_LINE }, ...style, ...limits };
}

/** A horizontal axis on which every hour has its place, so that a gap stays a gap. */
export class HourAxis {
  /** @param {Period[]} periods The axis reaches from the earliest of them to the latest. */
  constructor(periods) {
    const starts = periods.map(startMs);
    this.firstMs = Math.min(...starts);
    const length = Math.round((Math.max(...starts) - this.firstMs) / HOUR_MS) + 1;
    this.hoursMs = Array.from({ length }, (_, position) => this.timeAt(position));
  }

  /**
   * Returns the start of the hour at a position.
   * @param {number} position
   */
  timeAt(position) {
    return this.firstMs + position * HOUR_MS;
  }

  /**
   * Returns the position of the hour that holds a time.
   * @param {number} timeMs
   */
  positionOf(timeMs) {
    return Math.floor((timeMs - this.firstMs) / HOUR_MS);
  }

  /**
   * Returns what `pick` finds for each hour of the axis, or null.
   * @template {Period} Hour
   * @template Value
   * @param {Hour[]} hours
   * @param {(hour: Hour) => Value | null | undefined} pick
   */
  align(hours, pick) {
    const byStart = new Map(hours.map((hour) => [startMs(hour), pick(hour)]));
    return this.hoursMs.map((hourMs) => byStart.get(hourMs) ?? null);
  }

  /**
   * Returns the axis for ECharts, with a line and a date at each midnight.
   * @returns {XAXisComponentOption}
   */
  toOption() {
    /** @param {number} position */
    const isMidnight = (position) => clockTime(this.timeAt(position)).startsWith("00");
    const dates = new Map(this.hoursMs.map((hourMs) => [dateTime(hourMs), shortDate(hourMs)]));
    /** @param {string} label */
    const dateOf = (label) => dates.get(label) ?? label;
    return {
      type: "category",
      data: this.hoursMs.map(dateTime),
      boundaryGap: false,
      axisLabel: { interval: isMidnight, formatter: dateOf, hideOverlap: true, align: "left" },
      axisTick: { show: true, interval: isMidnight },
      splitLine: { show: true, interval: isMidnight, lineStyle: GRID_LINE },
    };
  }
}

/**
 * Returns a line. A value between two gaps has no line to be on, so it gets a dot.
 * @param {string} name
 * @param {Values} values
 * @param {string} colour
 * @param {LineSeriesOption["lineStyle"]} [style]
 * @returns {LineSeriesOption}
 */
export function lineSeries(name, values, colour, style = {}) {
  /** @param {number} position */
  const isGap = (position) => typeof values[position] !== "number";
  const data = values.map((value, position) => {
    const isAlone = value !== null && isGap(position - 1) && isGap(position + 1);
    return isAlone ? { value, symbolSize: 5 } : value;
  });
  return {
    name,
    type: "line",
    data,
    color: colour,
    symbol: "circle",
    symbolSize: 0,
    showAllSymbol: true,
    lineStyle: { width: 2, ...style },
  };
}

/**
 * Returns a shaded band: an unseen line at its bottom, and its height stacked on that.
 * @param {string} name
 * @param {Values} lows
 * @param {Values} highs
 * @returns {LineSeriesOption[]}
 */
export function bandSeries(name, lows, highs) {
  const heights = highs.map((high, position) => {
    const low = lows[position] ?? null;
    return high === null || low === null ? null : high - low;
  });
  /** @type {LineSeriesOption} */
  const unseenLine = {
    name,
    type: "line",
    stack: name,
    stackStrategy: "all",
    symbol: "none",
    color: BLUE,
    lineStyle: { width: 0 },
    tooltip: { show: false },
    silent: true,
  };
  return [
    { ...unseenLine, data: lows },
    { ...unseenLine, data: heights, areaStyle: { opacity: 0.18 } },
  ];
}
