// The panels that the city and a station both have: the current index, and the next days.

import { card, h } from "./dom.js";
import { POLLUTANTS, STANDARDS, ago, amount, chip, clockTime, dateTime, now, painted, percent, primaries, shortDate, unitOf, weekday } from "./format.js";
import { t } from "./words.js";

export function currentPanel(classes, title, figure) {
  const isCurrent = !figure.stale && figure.aqi !== null;
  const state = figure.start && figure.stale ? t("No current data") : t(`status:${figure.status}`);
  const last = figure.aqi === null ? "" : t("Last known: {0}, {1}", figure.aqi, ago(figure.end));
  const detail = isCurrent ? (figure.primary.length ? t("Primary pollutant: {0}", primaries(figure)) : t("No primary pollutant")) : last;
  const value = ([name, label]) => {
    const known = figure.stale ? null : figure.values ? figure.values[name] : figure.pollutants[name]?.value;
    return h("", h("small", label), h("b", amount(known, name)), h("small", unitOf(name)));
  };
  const when = figure.start && `${dateTime(figure.start)}–${clockTime(figure.end)} (${t("ended {0}", ago(figure.end))})`;
  const missing = figure.missing.map((name) => POLLUTANTS[name]).join(", ");
  return card(
    `.now${classes}`,
    title,
    painted(".figure", figure, h(".aqi", isCurrent ? figure.aqi : "–"), h("", h(".category", isCurrent ? figure.category : state), detail)),
    isCurrent && h("p", figure.advice),
    !figure.stale && missing && h("p.warn", t("Missing: {0}. The true index may be higher.", missing)),
    h(".values", Object.entries(POLLUTANTS).map(value)),
    h("small", [when, `AQI: ${STANDARDS[figure.standard]}`, figure.stations && t("{0} stations", figure.stations)].filter(Boolean).join(" · ")),
  );
}

function dayPanel(day, stale) {
  const heavy = stale ? undefined : day.probability_above?.[200];
  // A calibration on some hundred days cannot tell "never" from "seldom".
  const chance = heavy < 0.05 ? "<\u00a05%" : heavy > 0.95 ? ">\u00a095%" : percent(heavy);
  return h(
    ".day",
    h("b", new Date(day.start) <= now() ? t("Today") : weekday(day.start), " ", h("small", shortDate(day.start))),
    h(".row", chip({ ...day, stale })),
    h("b", stale ? t("Out of date") : (day.category ?? t(`status:${day.status}`))),
    !stale && h("small", primaries(day) || "\u00a0"),
    !stale && day.aqi_low !== null && h("span", t("Likely range {0}–{1}", day.aqi_low, day.aqi_high)),
    heavy !== undefined && [h("span", t("Heavy pollution: {0}", chance)), h(".meter", h("i", { style: `width:${percent(heavy)}` }))],
  );
}

export function outlookPanel(classes, forecast) {
  if (!forecast) return card(classes, t("Outlook"), h("p.soft", t("No forecast has been issued yet.")));
  const notes = [
    t("Issued {0} by the model {1}.", dateTime(forecast.issued_at), forecast.model),
    forecast.days.some((day) => day.aqi_low !== null) ? t("A range holds four times in five; heavy is an AQI above 200.") : t("This model gives no range."),
    forecast.weather.credit,
  ];
  return card(
    `.stack${classes}`,
    null,
    h("h2", { style: "margin:0" }, t("Outlook: daily AQI")),
    forecast.stale && h("p.bad", h("b", t("This forecast is out of date, so its figures are hidden."))),
    h(".days", forecast.days.filter((day) => new Date(day.end) > now()).map((day) => dayPanel(day, forecast.stale))),
    !forecast.weather.used && h("small.warn", t("Made without a weather forecast: beyond tomorrow it cannot foresee an episode.")),
    h("small", notes.filter(Boolean).join(" ")),
  );
}

// A forecast that does not exist yet is no failure of the page.
export function orNone(request) {
  return request.catch((error) => {
    if (error.code === "no_forecast") return null;
    throw error;
  });
}
