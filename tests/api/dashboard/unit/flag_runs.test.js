import assert from "node:assert/strict";
import { test } from "node:test";
import { flagsAndGaps } from "#dashboard/lib/flag_runs.js";

const GOOD = { values: { pm25: 10, no2: 20 } };

/** Lists the runs of a station that monitors PM2.5 and NO₂. */
function runsOf(...hours) {
  const blank = { values: {}, flags: {}, withheld: {}, not_monitored: ["pm10", "o3", "so2", "co"] };
  return flagsAndGaps(hours.map((hour) => ({ ...blank, ...hour }))).map(
    (run) => `${run.first}+${run.hourCount} ${run.quantity} ${run.reason} [${run.values}]`,
  );
}

test("complete hours have no runs, whatever is not monitored", () => {
  assert.deepEqual(runsOf(GOOD, GOOD), []);
});

test("an empty hour is one gap, and a missing pollutant is a gap of its own", () => {
  const noPm25 = { values: { no2: 20 } };
  assert.deepEqual(runsOf(GOOD, {}, noPm25, noPm25, GOOD), ["2+2 pm25 gap []", "1+1 null gap []"]);
});

test("a run has all its values, and ends where they begin to be kept", () => {
  const withheld = (pm25) => ({ values: { no2: 20 }, flags: { pm25: "spike" }, withheld: { pm25 } });
  const kept = { ...GOOD, flags: { pm25: "spike" } };
  assert.deepEqual(runsOf(withheld(0), withheld(900), kept), [
    "2+1 pm25 spike [10]",
    "0+2 pm25 spike [0,900]",
  ]);
});
