import { download, get } from "./api.js";
import { AXIS_TOOLTIP, BLUE, GRID, LEGEND, band, bandKey, chart, line, loadCharts, rounded, valueAxis } from "./charts.js";
import { card, choose, h, select, tabs } from "./dom.js";
import { HOUR_MS, POLLUTANTS, inkOn, isoDate, legend, now, quantityName, unitOf } from "./format.js";
import { language, t } from "./words.js";

// Within the API's limits on stations times days.
const HISTORY_STATION_DAYS = 5000;
const ANALYSIS_STATION_DAYS = 20_000;

export default async function analysis(choices) {
  const [{ stations }] = await Promise.all([get("stations"), loadCharts()]);
  if (!stations.length) return card("", null, t("There are no stations yet."));
  const id = stations.find((each) => each.id === choices.get("id"))?.id ?? "";
  const count = id ? 1 : stations.length;
  const wanted = ["30", "90", "365"].find((each) => each === choices.get("days")) ?? "90";
  const days = Math.max(1, Math.min(Number(wanted), Math.floor(ANALYSIS_STATION_DAYS / count)));
  const start = isoDate(now() - Math.max(1, Math.min(364, Math.floor(HISTORY_STATION_DAYS / count))) * 24 * HOUR_MS);
  const [history, found] = await Promise.all([
    get(id ? `stations/${encodeURIComponent(id)}/history` : "history", { period: "day", start }),
    get("analysis", { days, ...(id && { station: id }) }),
  ]);
  const measured = Object.keys(POLLUTANTS).filter((name) => name in found.cycle);
  const name = measured.find((each) => each === choices.get("of")) ?? measured[0];
  const none = () => h("p.soft", t("There is too little data for this."));
  const rests = () => h("p.soft", t("{0} hours of the last {1} days", found.hours, days));
  return [
    h(".row.spread", select(t("Station"), [["", t("The whole city")], ...stations.map((each) => [each.id, each.name])], id, (id) => choose({ id })), reports(id)),
    card("", t("Daily AQI"), h(".wide", calendar(history.periods)), legend()),
    h(
      ".row.spread",
      tabs(measured.map((each) => [each, POLLUTANTS[each]]), name, (of) => choose({ of })),
      tabs(["30", "90", "365"].map((each) => [each, t("{0} days", each)]), wanted, (days) => choose({ days })),
    ),
    card(".w4", t("{0} through the day", POLLUTANTS[name] ?? ""), rests(), name ? cycle(found.cycle[name], name) : none()),
    card(".w4", t("{0} by wind direction", POLLUTANTS[name] ?? ""), h("p.soft", t("The mean when the wind came from there, in {0}", unitOf(name))), name && found.rose.length ? rose(found.rose, name) : none()),
    card(".w4", t("What moves together"), h("p.soft", t("Rank correlation of hours. It shows no cause.")), name ? correlations(found.correlations) : none()),
  ];
}

function reports(station) {
  const yesterday = isoDate(now() - 24 * HOUR_MS);
  const period = select(t("Report"), [10, 7, 4].map((length) => Array(2).fill(yesterday.slice(0, length))));
  const button = (format, label) => {
    const save = () => download("report", { period: period.value, format, ...(station && { station }) }, `air-quality-${period.value}.${format}`);
    return h("button", { onclick: () => save().catch((error) => alert(error.message)) }, label);
  };
  return h(".row", t("Report"), period, button("html", t("For printing")), button("xlsx", "Excel"));
}

function calendar(days) {
  const cell = (day) => ({
    value: [day.start.slice(0, 10), day.aqi ?? -1],
    name: `${day.start.slice(0, 10)}\n${day.aqi === null ? t(`status:${day.status}`) : `AQI ${day.aqi} ${day.category}`}`,
    itemStyle: { color: day.colour ?? "#e9edf0" },
    label: { color: day.colour ? inkOn(day.colour) : "#52616f" },
  });
  const names = (count, at, options) => Array.from({ length: count }, (_, index) => at(index).toLocaleString(language, options));
  const element = chart(".low", t("Daily AQI"), {
    tooltip: { formatter: ({ name }) => name },
    visualMap: { show: false, inRange: { opacity: 1 } },
    calendar: {
      range: [days[0], days.at(-1)].map((day) => day.start.slice(0, 10)),
      left: 36, right: 4, top: 24, bottom: 4,
      cellSize: "auto",
      yearLabel: { show: false },
      splitLine: { lineStyle: { color: "#15222e", width: 1 } },
      itemStyle: { borderColor: "#fff", borderWidth: 2 },
      dayLabel: { firstDay: 1, nameMap: names(7, (index) => new Date(2023, 0, 1 + index), { weekday: "short" }) },
      monthLabel: { nameMap: names(12, (index) => new Date(2023, index, 1), { month: "short" }) },
    },
    series: { type: "heatmap", coordinateSystem: "calendar", data: days.map(cell), label: { show: true, fontSize: 9, formatter: ({ value }) => (value[1] < 0 ? "–" : value[1]) } },
  });
  const { mount } = element;
  element.mount = () => {
    mount();
    element.parentElement.scrollLeft = element.scrollWidth; // on a phone, the newest weeks first
  };
  return element;
}

function cycle(hours, name) {
  const [low, middle, high] = ["q25", "q50", "q75"].map((level) => hours.map((hour) => hour?.[level] ?? null));
  return chart("", t("Daily cycle"), {
    grid: GRID,
    tooltip: AXIS_TOOLTIP,
    legend: { ...LEGEND, data: [t("Median"), bandKey(t("Middle half"))] },
    xAxis: { type: "category", boundaryGap: false, data: hours.map((_, hour) => `${hour}:00`), axisLabel: { interval: 5 } },
    yAxis: valueAxis(unitOf(name)),
    series: [line(t("Median"), middle, BLUE), ...band(t("Middle half"), low, high, BLUE)],
  });
}

function rose(sectors, name) {
  const points = t("compass:points").split(" ");
  return chart("", t("Pollution rose"), {
    tooltip: { formatter: ({ dataIndex, value }) => `${sectors[dataIndex].direction}°: ${rounded(value)} ${unitOf(name)}, ${t("{0} hours", sectors[dataIndex].hours)}` },
    polar: { radius: "80%" },
    angleAxis: { type: "category", startAngle: 90 + 180 / sectors.length, data: sectors.map((_, at) => (at % 2 ? " ".repeat(at) : points[at / 2])), axisLabel: { interval: 0 }, axisTick: { show: false } },
    radiusAxis: { splitNumber: 3, z: 5, axisLine: { show: false }, axisTick: { show: false }, axisLabel: { showMinLabel: false, showMaxLabel: false, color: "#15222e" } },
    series: { type: "bar", coordinateSystem: "polar", color: "#7fb2dc", barCategoryGap: "12%", data: sectors.map((sector) => sector.means[name] ?? null) },
  });
}

function correlations(matrix) {
  const rows = Object.keys(matrix);
  const columns = rows.filter((name) => name in POLLUTANTS);
  const data = rows.flatMap((row, y) => columns.map((column, x) => [x, y, row === column ? null : matrix[row][column]])).filter((cell) => cell[2] !== null);
  const plain = { type: "category", axisLine: { show: false }, axisTick: { show: false }, axisLabel: { interval: 0 } };
  return chart("", t("What moves together"), {
    grid: { ...GRID, top: 24, right: 0, bottom: 4 },
    tooltip: { show: false },
    xAxis: { ...plain, position: "top", data: columns.map(quantityName) },
    yAxis: { ...plain, inverse: true, data: rows.map(quantityName) },
    visualMap: { show: false, min: -1, max: 1, inRange: { color: ["#5b9bd1", "#ffffff", "#e08a4c"] } },
    series: { type: "heatmap", data, itemStyle: { borderColor: "#fff", borderWidth: 2 }, label: { show: true, color: "#15222e", formatter: ({ value }) => value[2].toFixed(2) } },
  });
}
