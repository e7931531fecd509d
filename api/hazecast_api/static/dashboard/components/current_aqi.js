// The card with the current index of an area or of a station.

import { amount, POLLUTANTS, quantityList, quantityName, STANDARD_NAMES, unitOf } from "../lib/format.js";
import { t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";
import { ago, clockTime, dateTime } from "../lib/time.js";
import { paint, shownAqi } from "./aqi_colours.js";
import { Card } from "./layout.js";

/** @typedef {import("#api").CityAqi | import("#api").StationAqi} CurrentIndex */

/**
 * The index, its advice, each pollutant's value, and as `children` a note on what they rest on.
 * @param {{title: string, index: CurrentIndex, children: import("../lib/preact.js").Children}} props
 */
export function CurrentAqi({ title, index, children }) {
  const isCurrent = !index.stale && index.aqi !== null;
  const { headline, detail } = isCurrent ? describeCurrent(index) : describeAbsent(index);
  const isIncomplete = !index.stale && index.missing.length > 0;
  const missing = t("current.missing", { pollutants: quantityList(index.missing) });
  return html`
    <${Card} title=${title} span=${5}>
      <div ...${paint("figure", index)}>
        <div class="aqi">${shownAqi(index)}</div>
        <div><div class="category">${headline}</div>${detail}</div>
      </div>
      ${children}
      ${isCurrent && html`<p>${index.advice}</p>`}
      ${isIncomplete && html`<p class="warn">${missing}</p>`}
      <div class="values">
        ${POLLUTANTS.map((pollutant) => html`<${PollutantValue} index=${index} pollutant=${pollutant} />`)}
      </div>
      <small>${footnote(index)}</small>
    <//>
  `;
}

/** @param {CurrentIndex} index */
function describeCurrent({ category, primary }) {
  if (primary.length === 0) {
    return { headline: category, detail: t("current.no_primary") };
  }
  return { headline: category, detail: t("current.primary", { pollutants: quantityList(primary) }) };
}

/** @param {CurrentIndex} index */
function describeAbsent({ aqi, start, end, stale, status }) {
  return {
    headline: stale && start !== null ? t("current.stale") : t(`index_status.${status}`),
    detail: aqi === null ? "" : t("current.last_known", { aqi, ago: ago(end) }),
  };
}

/** @param {{index: CurrentIndex, pollutant: import("../lib/format.js").Pollutant}} props */
function PollutantValue({ index, pollutant }) {
  const value = "values" in index ? index.values[pollutant] : index.pollutants[pollutant]?.value;
  return html`
    <div>
      <small>${quantityName(pollutant)}</small>
      <b>${amount(index.stale ? null : value, pollutant)}</b>
      <small>${unitOf(pollutant)}</small>
    </div>
  `;
}

/** @param {CurrentIndex} index */
function footnote(index) {
  const parts = [];
  if (index.start !== null && index.end !== null) {
    const hour = `${dateTime(index.start)}–${clockTime(index.end)}`;
    parts.push(t("current.hour", { hour, ago: ago(index.end) }));
  }
  parts.push(`AQI: ${STANDARD_NAMES[index.standard]}`);
  return parts.join(" · ");
}
