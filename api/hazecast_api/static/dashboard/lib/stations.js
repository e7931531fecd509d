// Finding stations, and ranking them by their current index.

import { startMs } from "./time.js";

/** @import { AllAqi, CityAqi, StationAqi, StationReply } from "#api" */
/** @import { Pollutant } from "./format.js" */

/**
 * @typedef {object} RankingRow
 * @property {StationAqi} station
 * @property {number | null} rank Null if its index cannot be compared with the others.
 * @property {boolean} isOlder Whether its hour is before the city's.
 * @property {Pollutant[]} lacking The pollutants without which its index may be too low.
 */

/**
 * Finds a station by its id. Letter case does not count, as in the API.
 * @param {StationReply[]} stations
 * @param {string} id
 */
export function findStation(stations, id) {
  return stations.find((station) => station.id.toLowerCase() === id.toLowerCase());
}

/**
 * Returns the name of a station, or its id if it is not in the list.
 * @param {{id: string, name: string}[]} stations
 * @param {string} id
 */
export function stationName(stations, id) {
  return stations.find((station) => station.id === id)?.name ?? id;
}

/**
 * Ranks the stations that are not silent, the worst air first. Those whose index is older than the
 * city's, or incomplete, follow without a rank.
 * @param {AllAqi} current
 * @returns {RankingRow[]}
 */
export function rankStations({ city, stations }) {
  const reporting = stations.filter((station) => !station.stale);
  reporting.sort((one, other) => (other.aqi ?? -1) - (one.aqi ?? -1));
  const ranked = [];
  const unranked = [];
  for (const station of reporting) {
    const isOlder = startMs(station) < startMs(city);
    const lacking = lackingPollutants(station, city);
    if (station.aqi === null || isOlder || lacking.length > 0) {
      unranked.push({ station, rank: null, isOlder, lacking });
    } else {
      ranked.push({ station, rank: ranked.length + 1, isOlder, lacking });
    }
  }
  return [...ranked, ...unranked];
}

/**
 * @param {StationAqi} station
 * @param {CityAqi} city
 * @returns {Pollutant[]}
 */
function lackingPollutants(station, city) {
  // PM2.5 decides the index on most polluted days, so a station that never measures it would rank clean.
  if (station.not_monitored.includes("pm25") && !city.not_monitored.includes("pm25")) {
    return ["pm25", ...station.missing];
  }
  return station.missing;
}
