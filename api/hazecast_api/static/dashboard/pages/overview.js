// The Overview page: warnings, the city's index and outlook, the map and the ranking.

import { forecastOrNull, get } from "../api.js";
import { CategoryLegend } from "../components/aqi_colours.js";
import { CurrentAqi } from "../components/current_aqi.js";
import { DailyOutlook } from "../components/daily_outlook.js";
import { Card } from "../components/layout.js";
import { Ranking } from "../components/ranking.js";
import { StationMap } from "../components/station_map.js";
import { Placeholder } from "../components/status.js";
import { Proposals, PublicWarnings } from "../components/warnings.js";
import { useResource } from "../hooks/use_resource.js";
import { t } from "../lib/i18n.js";
import { html } from "../lib/preact.js";

/**
 * The city's outline. It can be large, and changes only when the server restarts, so it is fetched once.
 * @type {unknown}
 */
let boundary = null;

/** @param {import("#api").Site} site */
async function loadOverview(site) {
  const [current, forecast, { warnings }] = await Promise.all([
    get("/v1/aqi"),
    site.served_model ? forecastOrNull(get("/v1/forecast", { query: { hours: 0 } })) : null,
    get("/v1/warnings"),
  ]);
  if (site.has_boundary && boundary === null) {
    boundary = await get("/v1/boundary");
  }
  const located = current.stations.filter((station) => station.latitude !== null);
  return { current, located, forecast, warnings };
}

/**
 * The page that a wall screen shows.
 * @param {import("../lib/route.js").PageProps} props
 */
export function OverviewPage({ site }) {
  const overview = useResource("overview", () => loadOverview(site));
  if (!overview.data) {
    return html`<${Placeholder} resource=${overview} />`;
  }
  const { current, located, forecast, warnings } = overview.data;
  const hasMap = located.length > 0;
  const map = html`
    <${Card} title=${t("overview.map")} span=${7}>
      <${StationMap} stations=${located} site=${site} boundary=${boundary} />
      <${CategoryLegend} site=${site} />
    <//>
  `;
  return html`
    <${PublicWarnings} warnings=${warnings} stations=${current.stations} site=${site} />
    ${site.scopes.includes("warnings") && html`<${Proposals} stations=${current.stations} />`}
    <${CurrentAqi} title=${t("overview.city_now")} index=${current.city} />
    <${DailyOutlook} forecast=${forecast} />
    ${hasMap && map}
    <${Ranking} current=${current} span=${hasMap ? 5 : 12} />
    ${warnings.length === 0 && html`<small>${t("warning.none")}</small>`}
  `;
}
