import { askForToken, get, post, token } from "./api.js";
import { card, h, table } from "./dom.js";
import { ago, amount, chip, dateTime, legend, percent, primaries, site } from "./format.js";
import { stationLink, stationMap } from "./map.js";
import { currentPanel, orNone, outlookPanel } from "./parts.js";
import { language, t } from "./words.js";

// Laying out a thousand rows would hold up the whole page.
const RANKED_AT_FIRST = 100;

let boundary;
let ranksAll = false;

export default async function overview() {
  const [current, forecast, published, proposed] = await Promise.all([
    get("aqi"),
    site.served_model ? orNone(get("forecast", { hours: 0 })) : null,
    get("warnings"),
    site.scopes.includes("warnings") ? get("warnings/proposals") : { alerts: [] },
  ]);
  if (site.has_boundary) boundary ??= await get("boundary");
  const { stations } = current;
  const located = stations.filter((each) => each.latitude !== null);
  return [
    published.warnings.map(publicWarning),
    proposed.alerts.filter((each) => each.state === "proposed" || (each.state === "easing" && !each.public_level)).map(proposal),
    currentPanel(".w5", t("The city now"), current.city),
    outlookPanel(".w7", forecast),
    located.length > 0 && card(".w7", t("Stations"), stationMap(located, boundary), legend()),
    card(located.length ? ".w5" : "", t("Ranking"), ranking(stations.filter((each) => !each.stale)), silent(stations.filter((each) => each.stale))),
    !published.warnings.length && h("small", t("No warning is in force.")),
  ];
}

const textOf = (warning) => (language === "zh" ? warning.text_zh : warning.text);
const link = (station) => h("a.name", { href: stationLink(station.id) }, station.name);

function decisionButton(warning, decision, label) {
  const decide = async () => {
    if (!token()) return askForToken();
    if (!confirm(`${label}? ${textOf(warning)}`)) return;
    await post(`warnings/${warning.id}/decision`, { decision, level: warning.level }).catch((error) => alert(error.message));
    dispatchEvent(new Event("refresh"));
  };
  return h("button", { onclick: decide, style: "color:var(--ink)" }, label);
}

function publicWarning(warning) {
  return h(
    `.warning.public.${warning.level}`,
    { role: "status" },
    h("b", "⚠ ", t("{0} warning", t(`level:${warning.level}`)), warning.station && ` · ${warning.station}`),
    h("span.text", textOf(warning), " ", t("In force until {0}.", dateTime(warning.until))),
    token() && site.scopes.includes("warnings") && decisionButton(warning, "withdraw", t("Lift")),
  );
}

function proposal(alert) {
  const chance = alert.model && alert.probability !== null ? t("Probability: up to {0}.", percent(alert.probability)) : "";
  return h(
    `.warning.proposal.${alert.level}`,
    h("b", t("Proposed, not public: {0} warning", t(`level:${alert.level}`)), alert.subject && ` · ${alert.subject}`),
    h("span.text", textOf(alert), " ", chance, " ", alert.easing_since && t("It has been easing since {0}.", dateTime(alert.easing_since))),
    !alert.easing_since && h(".row", decisionButton(alert, "confirm", t("Publish")), decisionButton(alert, "dismiss", t("Dismiss"))),
  );
}

function ranking(stations) {
  if (!stations.length) return h("p.soft", t("No station has current data."));
  const row = (station, at) => [
    station.aqi === null ? "" : at + 1,
    [link(station), Object.keys(station.flags).length > 0 && h("span.warn", { title: t("Has flagged values") }, " ⚑")],
    chip(station),
    station.category ?? t(`status:${station.status}`),
    primaries(station),
    amount(station.values.pm25),
  ];
  const columns = [["#"], [t("Station")], ["AQI"], [t("Category")], [t("Primary"), ".optional"], ["PM2.5", ".number"]];
  const shown = stations.toSorted((one, other) => (other.aqi ?? -1) - (one.aqi ?? -1)).slice(0, ranksAll ? Infinity : RANKED_AT_FIRST);
  const showAll = () => {
    ranksAll = true;
    dispatchEvent(new Event("refresh"));
  };
  return h(".scroll", table(columns, shown.map(row)), shown.length < stations.length && h("button", { onclick: showAll }, t("Show all {0} stations", stations.length)));
}

function silent(stations) {
  if (!stations.length) return null;
  const row = (station) => [link(station), ago(station.end)];
  return h("", { style: "margin-top:1rem" }, h("h2.warn", t("Silent stations: {0}", stations.length)), h(".scroll", table([[t("Station")], [t("Last data"), ".number"]], stations.map(row))));
}
