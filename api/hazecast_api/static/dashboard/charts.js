// ECharts, loaded only by the pages that plot. Tooltips are drawn as text, never as HTML.

import { h } from "./dom.js";
import { HOUR_MS, clockTime, dateTime, shortDate } from "./format.js";

export const INK = "#15222e";
export const BLUE = "#1f6fb2";
export const ORANGE = "#c8661b";
export const GREY = "#8c99a5";

let loading;
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => echarts.getInstanceByDom(target)?.resize()));

export function loadCharts() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = undefined;
      reject(new Error("The chart library did not load."));
    };
    document.head.append(h("script", { src: "static/vendor/echarts/echarts.min.js", onload: resolve, onerror }));
  });
  return loading;
}

// The page calls `mount` once the element has a size, and `unmount` before it goes.
export function chart(classes, label, option) {
  const element = h(`.chart${classes}`, { role: "img", "aria-label": label, "data-mounts": "" });
  element.mount = () => {
    const common = { animation: false, textStyle: { fontFamily: getComputedStyle(element).fontFamily } };
    echarts.init(element).setOption({ ...common, ...option, tooltip: { renderMode: "richText", confine: true, ...option.tooltip } });
    resizing.observe(element);
  };
  element.unmount = () => {
    resizing.unobserve(element);
    echarts.dispose(element);
  };
  return element;
}

export const GRID = { left: 8, right: 12, top: 56, bottom: 24 };
export const LEGEND = { top: 0, left: 0, type: "scroll", itemWidth: 20 };
export const valueAxis = (name, more) => ({ type: "value", name, nameTextStyle: { align: "left" }, splitLine: { lineStyle: { color: "#e8edf1" } }, ...more });

// Every hour from the first to the last has its place, so a gap stays a gap.
export function hourAxis(firstMs, lastMs) {
  const hours = Array.from({ length: Math.round((lastMs - firstMs) / HOUR_MS) + 1 }, (_, at) => firstMs + at * HOUR_MS);
  const isMidnight = (at) => clockTime(hours[at]).startsWith("00");
  const axis = {
    type: "category",
    data: hours.map(dateTime),
    boundaryGap: false,
    axisLabel: { interval: isMidnight, formatter: (_, at) => shortDate(hours[at]), hideOverlap: true, align: "left" },
    axisTick: { show: true, interval: isMidnight },
    splitLine: { show: true, interval: isMidnight, lineStyle: { color: "#e8edf1" } },
  };
  const along = (rows, pick) => {
    const byStart = new Map(rows.map((row) => [Date.parse(row.start), row]));
    return hours.map((hour) => (byStart.has(hour) ? (pick(byStart.get(hour)) ?? null) : null));
  };
  return { axis, along, placeOf: (time) => Math.floor((time - firstMs) / HOUR_MS) };
}

export const rounded = (value) => (typeof value === "number" ? String(Number(value.toFixed(value < 10 ? 2 : 0))) : "–");
export const AXIS_TOOLTIP = { trigger: "axis", valueFormatter: rounded };

export function line(name, data, colour, style = {}) {
  // A value between two gaps has no line, so it gets a dot.
  const points = data.map((value, at) => (value !== null && (data[at - 1] ?? null) === null && (data[at + 1] ?? null) === null ? { value, symbolSize: 5 } : value));
  return { name, type: "line", data: points, color: colour, symbol: "circle", symbolSize: 0, showAllSymbol: true, lineStyle: { width: 2, ...style } };
}

export function band(name, low, high, colour) {
  const common = { name, type: "line", stack: name, stackStrategy: "all", symbol: "none", color: colour, lineStyle: { width: 0 }, tooltip: { show: false }, silent: true };
  const width = high.map((value, at) => (value === null || low[at] === null ? null : value - low[at]));
  return [{ ...common, data: low }, { ...common, data: width, areaStyle: { opacity: 0.18 } }];
}

export const bandKey = (name) => ({ name, icon: "rect", itemStyle: { opacity: 0.25 } });
