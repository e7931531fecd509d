import { get } from "./api.js";
import { AXIS_TOOLTIP, BLUE, GREY, GRID, LEGEND, chart, loadCharts, valueAxis } from "./charts.js";
import { card, choose, h, select, table, tabs } from "./dom.js";
import { POLLUTANTS, percent, site, unitOf } from "./format.js";
import { t } from "./words.js";

// With fewer forecasts than this, one episode decides the score.
const FEW_RUNS = 200;
const BANDS = ["1", "1-6", "1-24", "25-48", "49-72"];

export default async function accuracy(choices) {
  const days = ["7", "30", "365"].find((each) => each === choices.get("days")) ?? "30";
  const [{ models }] = await Promise.all([get("scorecard", { days }), loadCharts()]);
  const names = Object.keys(models).filter((name) => Object.keys(models[name].hourly).length);
  const periods = tabs(["7", "30", "365"].map((each) => [each, t("{0} days", each)]), days, (days) => choose({ days }));
  if (!names.length) return [periods, card("", t("Accuracy"), h("p.soft", t("No forecast of this period can be checked yet. The first is, two hours after it is issued.")))];
  const model = [choices.get("model"), site.served_model].find((name) => names.includes(name)) ?? names[0];
  const scores = models[model];
  const measured = Object.keys(POLLUTANTS).filter((name) => name in scores.hourly);
  const name = measured.find((each) => each === choices.get("of")) ?? measured[0];
  const hourly = BANDS.filter((each) => each in scores.hourly[name]).map((each) => [t("{0} h", each), scores.hourly[name][each]]);
  const daily = Object.entries(scores.daily.city ?? {}).map(([ahead, score]) => [t(`ahead:${ahead}`), score]);
  return [
    h(".row.spread", h(".row", t("Model"), select(t("Model"), names.map((each) => [each, each === site.served_model ? t("{0} (in use)", each) : each]), model, (model) => choose({ model })), tabs(measured.map((each) => [each, POLLUTANTS[each]]), name, (of) => choose({ of }))), periods),
    card("", t("In plain words"), h("p.soft", t("Forecasts as they were issued, against what was then measured. Persistence means guessing that nothing changes.")), h("ul.plain.lead", sentences(scores, name).map((each) => h("li", each)))),
    card(".w6", t("{0}: typical error by hours ahead", POLLUTANTS[name]), h("p.soft", t("Lower is better.")), bars(hourly, model, unitOf(name), (each) => [each.mae, each.persistence_mae])),
    card(
      ".w6",
      t("City's daily AQI: days with the right level"),
      h("p.soft", t("Higher is better.")),
      daily.length ? bars(daily, model, "%", (each) => [100 * each.level_accuracy, 100 * each.persistence_level_accuracy]) : h("p.soft", t("No whole day can be checked yet.")),
    ),
    daily.length > 0 && card(".w6", t("Heavy pollution: an AQI above 200"), h("p.soft", t("Counted by forecast, with persistence in brackets.")), heavyTable(daily)),
    card(".w6", t("{0}: all models", POLLUTANTS[name]), h("p.soft", t("Error as a share of persistence's on the same hours. Below 100% is better.")), modelTable(models, names, name)),
  ];
}

function sentences(scores, name) {
  const size = (value) => `${value.toFixed(name === "co" ? 2 : 1)} ${unitOf(name)}`;
  const said = [];
  for (const [band, when] of [["1-24", t("Over the next 24 hours")], ["49-72", t("On the third day")]]) {
    const score = scores.hourly[name][band];
    if (!score?.persistence_mae) continue;
    const gain = 1 - score.mae / score.persistence_mae;
    const verdict = Math.abs(gain) < 0.02 ? t("about the same") : gain > 0 ? t("{0} better", percent(gain)) : t("{0} worse", percent(-gain));
    said.push(t("{0}, {1} was off by {2} on average, and persistence by {3}: {4}.", when, POLLUTANTS[name], size(score.mae), size(score.persistence_mae), verdict));
  }
  const inside = scores.hourly[name]["1-24"]?.inside_band;
  if (inside !== undefined) said.push(t("{0} of the measured hours lay in the likely range. It aims at 80%.", percent(inside)));
  const tomorrow = scores.daily.city?.[1];
  if (tomorrow) said.push(t("Tomorrow's level for the city was right {0} of the time, and by persistence {1}.", percent(tomorrow.level_accuracy), percent(tomorrow.persistence_level_accuracy)));
  said.push(scores.runs < FEW_RUNS ? t("This rests on only {0} forecasts, which is too few to judge by.", scores.runs) : t("This rests on {0} forecasts.", scores.runs));
  return said;
}

function bars(rows, model, unit, pair) {
  const bar = (name, at, more) => ({ name, type: "bar", barMaxWidth: 42, data: rows.map(([, score]) => pair(score)[at]), label: { show: true, position: "top", formatter: ({ value }) => value.toFixed(value < 2 && value > 0 ? 2 : 0) }, ...more });
  const hatched = { decal: { rotation: Math.PI / 4, dashArrayX: [1, 0], dashArrayY: [2, 4], color: "#ffffff99" } };
  return chart("", model, {
    grid: GRID,
    legend: LEGEND,
    tooltip: AXIS_TOOLTIP,
    xAxis: { type: "category", data: rows.map(([label]) => label), axisLabel: { interval: 0 } },
    yAxis: valueAxis(unit, unit === "%" ? { max: 100 } : {}),
    series: [bar(model, 0, { color: BLUE }), bar(t("Persistence"), 1, { color: GREY, itemStyle: hatched })],
  });
}

function heavyTable(daily) {
  const row = ([label, each]) => [label, `${each.hits} (${each.persistence_hits})`, `${each.misses} (${each.hits + each.misses - each.persistence_hits})`, `${each.false_alarms} (${each.persistence_false_alarms})`];
  return table([[t("Day")], [t("Foreseen"), ".number"], [t("Missed"), ".number"], [t("False alarms"), ".number"]], daily.map(row));
}

function modelTable(models, names, name) {
  const bands = BANDS.slice(2);
  const share = (score) => (score?.persistence_mae ? percent(score.mae / score.persistence_mae) : "–");
  const row = (model) => [model, ...bands.map((band) => share(models[model].hourly[name]?.[band])), models[model].runs];
  return table([[t("Model")], ...bands.map((band) => [t("{0} h", band), ".number"]), [t("Forecasts"), ".number"]], names.toSorted().map(row));
}
