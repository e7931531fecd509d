import { get } from "./api.js";
import { AXIS_TOOLTIP, BLUE, GRID, INK, LEGEND, ORANGE, band, bandKey, chart, hourAxis, line, loadCharts, valueAxis } from "./charts.js";
import { card, choose, h, select, table, tabs } from "./dom.js";
import { HOUR_MS, POLLUTANTS, amount, dateTime, isoDate, now, quantityName, site, unitOf } from "./format.js";
import { currentPanel, orNone, outlookPanel } from "./parts.js";
import { t } from "./words.js";

const NEIGHBOUR_COLOURS = ["#1f6fb2", "#c8661b", "#2e8b6a"];
const NEIGHBOUR_DASHES = ["dashed", "dotted", [8, 3, 2, 3]];
const DAYS_BACK = 4;

export default async function station(choices) {
  const { stations } = await get("stations");
  if (!stations.length) return card("", null, t("There are no stations yet."));
  const { id } = stations.find((each) => each.id === choices.get("id")) ?? stations[0];
  const path = (of, more = "") => `stations/${encodeURIComponent(of)}${more}`;
  const start = isoDate(now() - DAYS_BACK * 24 * HOUR_MS);
  const lead = ["1", "24", "48"].find((each) => each === choices.get("lead")) ?? "24";
  const [details, current, history, past] = await Promise.all([
    get(path(id)),
    get(path(id, "/aqi")),
    get(path(id, "/history"), { start }),
    get(path(id, "/past-forecasts"), { lead, days: DAYS_BACK + 1 }),
    loadCharts(),
  ]);
  const near = details.neighbours.slice(0, NEIGHBOUR_COLOURS.length);
  const [forecast, ...others] = await Promise.all([
    details.has_forecast ? orNone(get(path(id, "/forecast"))) : null,
    ...near.map((other) => get(path(other, "/history"), { start })),
  ]);
  const hours = history.periods;
  const measured = Object.keys(POLLUTANTS).filter((name) => hours.some((hour) => name in hour.values || name in hour.flags));
  const shown = measured.find((name) => name === choices.get("of")) ?? "aqi";
  const label = POLLUTANTS[shown] ?? "AQI";
  const names = new Map(stations.map((each) => [each.id, each.name]));
  const bases = [...new Set(Object.keys(POLLUTANTS).map((name) => current.basis[name]))].filter(Boolean);
  return [
    h(".row", select(t("Station"), [...names], id, (id) => choose({ id })), bases.map((basis) => h("span.tag", t(`basis:${basis}`)))),
    currentPanel(".w5", h("span.name", current.name), current),
    outlookPanel(".w7", forecast),
    card(
      ".stack",
      null,
      h(".row.spread", h("h2", t("{0}: observed and forecast", label)), tabs([["aqi", "AQI"], ...measured.map((name) => [name, POLLUTANTS[name]])], shown, (of) => choose({ of }))),
      mainChart(hours, forecast && !forecast.stale ? forecast.hours : [], shown),
    ),
    card(".w6", t("{0} beside its neighbours", label), h("p.soft", t("A rise here alone is a fire or a fault. A rise everywhere is the air.")), neighbourChart(hours, others, names, shown)),
    card(".w6", t("Humidity and wind"), h("p.soft", t("In fog, cheap sensors read too high. Arrows show where the wind blows.")), weatherChart(hours)),
    card(
      ".w6.stack",
      null,
      h(".row.spread", h("h2", t("{0}: forecast earlier, and what came", label)), tabs(["1", "24", "48"].map((each) => [each, t("{0} h ahead", each)]), lead, (lead) => choose({ lead }))),
      past.hours.length ? pastChart(hours, past.hours, shown) : h("p.soft", t("No forecast from that far back covers these days.")),
    ),
    card(".w6", t("Flags and gaps"), flagTable(hours)),
  ];
}

const observed = (name) => (hour) => (name === "aqi" ? hour.aqi : hour.values[name]);
const predicted = (name, level) => (hour) => (name === "aqi" ? hour[{ q10: "aqi_low", q50: "aqi", q90: "aqi_high" }[level]] : hour.pollutants[name]?.[level]);
const axisOf = (hours, ahead = []) => hourAxis(Date.parse(hours[0].start), Date.parse((ahead.at(-1) ?? hours.at(-1)).start));
const frame = (axis, name) => ({ grid: GRID, tooltip: AXIS_TOOLTIP, xAxis: axis, yAxis: valueAxis(unitOf(name) || "AQI") });

// Consecutive hours with the same key, except those whose key is empty.
function runs(hours, keyOf) {
  const found = [];
  hours.forEach((hour, at) => {
    const key = keyOf(hour);
    if (key && found.at(-1)?.key === key && found.at(-1).last === at - 1) found.at(-1).last = at;
    else if (key) found.push({ key, first: at, last: at });
  });
  return found;
}

function forecastSeries(along, ahead, name, label) {
  const [low, middle, high] = ["q10", "q50", "q90"].map((level) => along(ahead, predicted(name, level)));
  return [line(label, middle, BLUE, { type: "dashed" }), ...band(t("Likely range"), low, high, BLUE)];
}

function mainChart(hours, ahead, name) {
  const { axis, along, placeOf } = axisOf(hours, ahead);
  const isFlagged = (hour) => (name === "aqi" ? Object.keys(POLLUTANTS).some((each) => each in hour.flags) : name in hour.flags);
  const flagged = along(hours, (hour) => (isFlagged(hour) ? (observed(name)(hour) ?? hour.withheld[name]) : null));
  const gaps = runs(hours, (hour) => (observed(name)(hour) ?? null) === null);
  const limits = name === "aqi" ? site.categories.slice(0, -1) : [];
  const marks = {
    markArea: {
      silent: true,
      itemStyle: { color: "#8c99a533" },
      label: { position: "insideTop", color: "#52616f" },
      data: gaps.map(({ first, last }) => [{ xAxis: Math.max(first - 1, 0), name: last - first > 2 ? t("no data") : "" }, { xAxis: Math.min(last + 1, axis.data.length - 1) }]),
    },
    markLine: {
      silent: true,
      symbol: "none",
      data: [
        { xAxis: placeOf(now()), label: { formatter: t("now") }, lineStyle: { color: INK, type: "solid" } },
        ...limits.map((each, at) => {
          const above = site.categories[at + 1];
          return { yAxis: each.highest_aqi, lineStyle: { color: above.colour, type: "solid", opacity: 0.6 }, label: { formatter: above.name, position: "insideEndTop", color: "#52616f" } };
        }),
      ],
    },
  };
  return chart("", t("Observed and forecast"), {
    ...frame(axis, name),
    legend: { ...LEGEND, data: [t("Observed"), t("Forecast"), bandKey(t("Likely range")), t("Flagged")] },
    series: [
      { ...line(t("Observed"), along(hours, observed(name)), INK), ...marks },
      ...forecastSeries(along, ahead, name, t("Forecast")),
      { name: t("Flagged"), type: "scatter", data: flagged, symbol: "triangle", symbolSize: 9, color: "#b3261e" },
    ],
  });
}

function neighbourChart(hours, others, names, name) {
  if (!others.length) return h("p.soft", t("No other station is near."));
  const { axis, along } = axisOf(hours);
  const other = (history, at) => line(names.get(history.id), along(history.periods, observed(name)), NEIGHBOUR_COLOURS[at], { width: 1.3, type: NEIGHBOUR_DASHES[at] });
  return chart(".low", t("Neighbours"), { ...frame(axis, name), legend: LEGEND, series: [line(t("Here"), along(hours, observed(name)), INK), ...others.map(other)] });
}

function weatherChart(hours) {
  if (!hours.some((hour) => "humidity" in hour.values || "wind_speed" in hour.values || "dew_point" in hour.values)) return h("p.soft", t("This station measures no weather."));
  const { axis, along } = axisOf(hours);
  const arrow = ({ start, values }) =>
    "wind_direction" in values && Math.round(Date.parse(start) / HOUR_MS) % 6 === 0 ? { value: values.wind_speed, symbolRotate: 180 - values.wind_direction } : null;
  return chart(".low", t("Humidity and wind"), {
    ...frame(axis),
    legend: LEGEND,
    yAxis: [valueAxis("%", { min: 0, max: 100 }), valueAxis("m/s", { splitLine: { show: false }, nameTextStyle: { align: "right" } })],
    series: [
      line(quantityName("humidity"), along(hours, ({ values }) => values.humidity ?? humidityOf(values)), BLUE),
      { ...line(quantityName("wind_speed"), along(hours, observed("wind_speed")), ORANGE, { width: 1.3, type: "dashed" }), yAxisIndex: 1 },
      { type: "scatter", yAxisIndex: 1, data: along(hours, arrow), symbol: "arrow", symbolSize: [8, 13], color: ORANGE, tooltip: { show: false } },
    ],
  });
}

// The Magnus formula, for stations that report the dew point instead.
function humidityOf({ temperature, dew_point: dewPoint }) {
  const vapour = (celsius) => Math.exp((17.625 * celsius) / (243.04 + celsius));
  return temperature === undefined || dewPoint === undefined ? null : Math.min(100, (100 * vapour(dewPoint)) / vapour(temperature));
}

function pastChart(hours, past, name) {
  const { axis, along } = axisOf(hours);
  return chart(".low", t("Forecast earlier"), {
    ...frame(axis, name),
    legend: { ...LEGEND, data: [t("Observed"), t("Forecast earlier"), bandKey(t("Likely range"))] },
    series: [line(t("Observed"), along(hours, observed(name)), INK), ...forecastSeries(along, past, name, t("Forecast earlier"))],
  });
}

function flagTable(hours) {
  const quantities = [...new Set(hours.flatMap((hour) => Object.keys(hour.flags)))];
  const flags = quantities.flatMap((name) => runs(hours, (hour) => hour.flags[name]).map((run) => ({ ...run, name })));
  const gaps = runs(hours, (hour) => !Object.keys(hour.values).length && !Object.keys(hour.flags).length && "gap");
  const row = ({ key, name, first, last }) => {
    const withheld = hours[first].withheld[name];
    const effect = !name ? "" : name in hours[first].values ? t("kept, in doubt") : t("left out") + (withheld === undefined ? "" : ` (${amount(withheld, name)})`);
    return [dateTime(hours[first].start), `${last - first + 1} h`, name ? quantityName(name) : t("all"), t(`flag:${key}`), effect];
  };
  const rows = [...flags, ...gaps].sort((one, other) => other.first - one.first).map(row);
  if (!rows.length) return h("p.good", "✓ ", t("Every hour of these days is there, and none is flagged."));
  return h(".scroll", { style: "max-height:14rem" }, table([[t("From")], [t("For")], [t("Quantity")], [t("Why")], [t("Value")]], rows));
}
