// Times in the city's zone and by the server's clock, and the names and colours of figures.

import { h } from "./dom.js";
import { language, t } from "./words.js";

export const HOUR_MS = 3_600_000;
export const POLLUTANTS = { pm25: "PM2.5", pm10: "PM10", o3: "O₃", no2: "NO₂", so2: "SO₂", co: "CO" };
export const STANDARDS = { "cn-2012": "HJ 633-2012", "cn-2026": "HJ 633-2026", "us-2024": "US EPA 2024", "eu-2024": "EEA 2024" };
export const site = {};

const locale = language === "zh" ? "zh-CN" : "en-GB";
const formats = new Map();
let clockOffsetMs = 0;

export function setSite(fields) {
  Object.assign(site, fields);
  clockOffsetMs = Date.parse(fields.now) - Date.now();
}

export const now = () => Date.now() + clockOffsetMs;

function formatted(time, options, inLocale = locale) {
  const key = JSON.stringify([options, inLocale]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(inLocale, { timeZone: site.timezone, hourCycle: "h23", ...options }));
  return formats.get(key).format(new Date(time));
}

export const clockTime = (time) => formatted(time, { hour: "2-digit", minute: "2-digit" });
export const shortDate = (time) => formatted(time, { month: "short", day: "numeric" });
export const weekday = (time) => formatted(time, { weekday: "short" });
export const isoDate = (time) => formatted(time, { year: "numeric", month: "2-digit", day: "2-digit" }, "sv-SE");
export const dateTime = (time) => `${shortDate(time)} ${clockTime(time)}`;

export function ago(time) {
  if (!time) return t("never");
  const minutes = Math.max(0, Math.floor((now() - new Date(time)) / 60_000));
  const [count, unit] = minutes < 120 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return minutes ? new Intl.RelativeTimeFormat(locale, { style: "short" }).format(-Math.floor(count), unit) : t("just now");
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const unitOf = (name) => (name === "aqi" ? "" : name === "co" ? "mg/m³" : "µg/m³");
export const amount = (value, name) => (value === null || value === undefined ? "–" : value.toFixed(name === "co" ? 1 : 0));
export const primaries = (figure) => figure.primary.map((name) => POLLUTANTS[name]).join(", ");
export const quantityName = (name) => POLLUTANTS[name] ?? t(`quantity:${name}`);

export function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 125 ? "#000" : "#fff";
}

// A stale or missing index never gets its level's colour.
export function painted(selector, figure, ...children) {
  if (figure.stale || !figure.colour) return h(`${selector}.none`, children);
  return h(selector, { style: `background:${figure.colour};color:${inkOn(figure.colour)}` }, children);
}

export const chip = (figure) => painted("span.chip", figure, figure.stale ? "–" : (figure.aqi ?? "–"));

export function legend() {
  const entry = (each, at) => {
    const low = at ? site.categories[at - 1].highest_aqi + 1 : 0;
    const range = site.standard === "eu-2024" ? each.level : each.highest_aqi === null ? `${low}+` : `${low}–${each.highest_aqi}`;
    return h("span", h("i", { style: `background:${each.colour}` }), `${each.name} ${range}`);
  };
  return h(".legend", site.categories.map(entry));
}
