// Finds the runs of hours in a station's history that are flagged or missing.

import { POLLUTANTS } from "./format.js";
import { startMs } from "./time.js";

/** @import { StationPeriod } from "#api" */

/**
 * @typedef {object} FlagRun
 * @property {number} startMs
 * @property {number} hourCount
 * @property {number} first The position of its first hour in the history.
 * @property {string | null} quantity Null if the station sent nothing at all.
 * @property {StationPeriod["flags"][string] | "gap"} reason
 * @property {boolean} isKept Whether the values still count, although they are in doubt.
 * @property {number[]} values The values that were kept or withheld, where they are known.
 */

/**
 * Groups neighbouring items that have the same key. Items whose key is null are in no run.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key | null} keyOf
 */
export function consecutiveRuns(items, keyOf) {
  /** @type {{key: Key, first: number, items: Item[]}[]} */
  const runs = [];
  for (const [position, item] of items.entries()) {
    const key = keyOf(item);
    if (key === null) {
      continue;
    }
    const latest = runs[runs.length - 1];
    if (latest?.key === key && latest.first + latest.items.length === position) {
      latest.items.push(item);
    } else {
      runs.push({ key, first: position, items: [item] });
    }
  }
  return runs;
}

/**
 * Returns the pollutants that have a value or a flag in any of the hours.
 * @param {StationPeriod[]} hours
 */
export function measuredPollutants(hours) {
  return POLLUTANTS.filter((pollutant) => hours.some((hour) => hasReadings(hour, pollutant)));
}

/**
 * Lists the flagged runs and the gaps of a history, the newest first.
 * @param {StationPeriod[]} hours
 */
export function flagsAndGaps(hours) {
  const flaggedQuantities = new Set(hours.flatMap((hour) => Object.keys(hour.flags)));
  const runs = gapRuns(hours, null, isEmpty);
  for (const quantity of flaggedQuantities) {
    runs.push(...flaggedRuns(hours, quantity));
  }
  for (const pollutant of POLLUTANTS) {
    runs.push(...gapRuns(hours, pollutant, (hour) => !isEmpty(hour) && isLacking(hour, pollutant)));
  }
  return runs.sort((one, other) => other.first - one.first);
}

/**
 * @param {StationPeriod[]} hours
 * @param {string} quantity
 */
function flaggedRuns(hours, quantity) {
  /** @type {FlagRun[]} */
  const runs = [];
  for (const isKept of [true, false]) {
    /** @param {StationPeriod} hour */
    const flagOf = (hour) => {
      const hasValue = quantity in hour.values;
      return hasValue === isKept ? (hour.flags[quantity] ?? null) : null;
    };
    for (const { key, first, items } of consecutiveRuns(hours, flagOf)) {
      const values = items.flatMap((hour) => hour.values[quantity] ?? hour.withheld[quantity] ?? []);
      runs.push({ ...extentOf(items), first, quantity, reason: key, isKept, values });
    }
  }
  return runs;
}

/**
 * @param {StationPeriod[]} hours
 * @param {string | null} quantity
 * @param {(hour: StationPeriod) => boolean} isGap
 * @returns {FlagRun[]}
 */
function gapRuns(hours, quantity, isGap) {
  const runs = consecutiveRuns(hours, (hour) => (isGap(hour) ? "gap" : null));
  return runs.map(({ first, items }) => ({
    ...extentOf(items),
    first,
    quantity,
    reason: "gap",
    isKept: false,
    values: [],
  }));
}

/** @param {StationPeriod[]} hours */
function extentOf(hours) {
  return { startMs: Math.min(...hours.map(startMs)), hourCount: hours.length };
}

/** @param {StationPeriod} hour */
function isEmpty(hour) {
  return Object.keys(hour.values).length === 0 && Object.keys(hour.flags).length === 0;
}

/**
 * @param {StationPeriod} hour
 * @param {import("./format.js").Pollutant} pollutant
 */
function isLacking(hour, pollutant) {
  return !hasReadings(hour, pollutant) && !hour.not_monitored.includes(pollutant);
}

/**
 * @param {StationPeriod} hour
 * @param {string} quantity
 */
function hasReadings(hour, quantity) {
  return quantity in hour.values || quantity in hour.flags;
}
